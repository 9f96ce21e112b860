"""What someone with access to Redis could do to a store."""

from msgspec.structs import replace

from fivefold import ids
from fivefold.engine import idempotency
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Roll, Score, Start
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.state import Game, evolve


def events_of(dealer, game):
    return dealer.run(history.read_events(dealer.store, game))


def log_of(dealer, game):
    """The whole log of the game's partition, and its key."""
    partition = ids.partition_of(game)
    numbered = dealer.run(history.read_log(dealer.store, partition, 0, 10**6))
    return game_keys.PARTITIONS[partition].log, [entry for _, entry in numbered]


def rewrite(dealer, key, entries):
    """Numbers the entries from 1, so that no gap gives the change away."""
    dealer.ask("DEL", key)
    for entry in entries:
        raw = entry if isinstance(entry, bytes) else history.encode(entry)
        dealer.ask("XADD", key, "0-*", "e", raw)


def edit(dealer, game, version, **fields):
    events = events_of(dealer, game)
    events[version - 1] = replace(events[version - 1], **fields)
    rewrite(dealer, game_keys.stream(game), events)


def remove_without_trace(dealer, game):
    key, entries = log_of(dealer, game)
    rewrite(dealer, key, [entry for entry in entries if entry.game != game])
    dealer.ask("DEL", game_keys.stream(game))
    dealer.project()


def forge(dealer, game_id):
    """Plays a finished solo game again with another seed, and mends the log and the boards."""
    opening = events_of(dealer, game_id)[0]
    game, context = (
        Game(game_id),
        Context(opening.players[0], opening.at, bytes(32), opening.idempotency_hash),
    )

    def send(command):
        for event in decide(game, command, context):
            evolve(game, event)

    send(Start(opening.rules))
    for box in game.rules.boxes:
        send(Roll())
        send(Score(box, cross_off=True))
    rewrite(dealer, game_keys.stream(game_id), game.history)

    def mended(entry):
        version = 1 if entry.version == 1 else game.version
        command = opening.idempotency_hash[: idempotency.KEY_HASH_BYTES]
        return replace(entry, version=version, command=command, event=game.history[version - 1])

    key, entries = log_of(dealer, game_id)
    rewrite(dealer, key, [mended(one) if one.game == game_id else one for one in entries])
    dealer.project()
