"""A rematch: its id follows from the game before it, so all who ask for one meet in it."""

from contextlib import ExitStack

import msgspec

from fivefold import ids
from fivefold.api import views
from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import SERVER, new_key
from fivefold.engine.lock import locked
from fivefold.features.games import keys
from fivefold.features.games.commands import Accept, Start, challenge, chosen
from fivefold.features.games.decide import check_known
from fivefold.features.games.state import fold
from fivefold.features.invitations import limit
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.reads.games import read_game, read_games, read_history

MAX_REMATCHES = 20


async def rematch(
    gateway: Gateway, player: str, network: str, typed: str, expires_in: int | None
) -> views.Game:
    gateway.limits.take_command(player)
    before = fold(*await read_history(gateway.store, typed))
    check_known(before, player)
    players = list(before.players)
    if player not in players:
        raise Refusal("not_a_player", "You had no seat in this game.")
    if not before.ended:
        raise Refusal("not_finished", "The game has not ended yet.")
    opponents = tuple(other for other in players if other != player)
    plain = Start(before.rules.id, opponents, before.practice, before.turn_seconds)
    timed = challenge(plain, expires_in, before.auto_claim)
    is_friendly = bool(before.terms and before.terms.friendly)
    same = chosen(timed, private=before.private, rated=not is_friendly)
    for number in range(MAX_REMATCHES):
        name = f"rematch {before.id} {number}"
        # A table's id depends on who asks, since it must be in the partition of their limit.
        askers = players if len(players) > 2 else players[:1]
        named = {one: _id_for(gateway, one, players, name) for one in askers}
        async with locked(gateway.store, keys.partition_of(before.id).rematching(before.id)):
            if found := await read_games(gateway.store, list(named.values())):
                game = found[0]
            else:
                own = named.get(player, named[players[0]])
                game = await _offer(gateway, player, network, own, same)
        waits = any(seat.player == player and not seat.accepted for seat in game.seats)
        if waits and game.status == "challenged":
            game = await _send(gateway, player, game.id, Accept())
        if game.status in views.OPEN:
            return game
    detail = f"This game has had {MAX_REMATCHES} rematches. Send a new challenge."
    raise Refusal("too_many_challenges", detail)


def _id_for(gateway: Gateway, asker: str, players: list[str], name: str) -> str:
    others = [one for one in players if one != asker]
    return ids.game_id(asker, others, name, gateway.store.partitions, SERVER)


async def _offer(
    gateway: Gateway, player: str, network: str, game: str, command: Start
) -> views.Game:
    async with limit.one_at_a_time(gateway.store, (player, *command.opponents), game):
        sent, seated = await gateway.play.prepare(player, command)
        with ExitStack() as reservation:
            await gateway.play.check_start(player, game, command, seated, network, reservation)
            return await _send(gateway, player, game, sent)


async def _send(gateway: Gateway, player: str, game: str, command: Start | Accept) -> views.Game:
    """Sends a command and returns the game, even if another player's command came first."""
    try:
        reply = await gateway.dispatcher.ask(
            keys.partition_of(game), game, player, command, new_key()
        )
    except Refusal as refusal:
        if refusal.code not in ("version_conflict", "not_challenged"):
            raise
        return await read_game(gateway.store, game)
    return msgspec.json.decode(reply, type=views.Game)
