"""Games as an aggregate: their seeds, their counts toward the limit, and their log entries."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress

import msgspec

from fivefold import dice, ids
from fivefold.api.problems import Refusal
from fivefold.engine import streams
from fivefold.engine.commit import Derived, Writes
from fivefold.engine.queue import QueuedCommand
from fivefold.features.games import history, keys, signals, solos, turns
from fivefold.features.games.commands import (
    Command,
    Decline,
    Expire,
    Forfeit,
    Hold,
    Remove,
    Reseed,
    Roll,
    Score,
    Start,
    begins_at_once,
)
from fivefold.features.games.decide import Context, counts_toward_limit, decide
from fivefold.features.games.events import (
    LIFECYCLE,
    DiceHeld,
    DiceRolled,
    Event,
    GameFinished,
    Lifecycle,
)
from fivefold.features.games.publish import view
from fivefold.features.games.state import Game, evolve
from fivefold.features.games.timekeeper import Timekeeper
from fivefold.features.games.waking import Waking
from fivefold.runtime.tasks import both
from fivefold.store.errors import Damaged, StoreError
from fivefold.store.opening import Store

_WITHIN_A_TURN = (DiceRolled, DiceHeld)
_ENDS_NO_GAME = frozenset({Roll, Hold})
_OF_A_TURN = _ENDS_NO_GAME | {Score}
_to_json = msgspec.json.Encoder().encode
_NO_SIGN_OF_LIFE = frozenset({Expire, Reseed, Remove, Decline, Forfeit})

Among = Callable[[Store, Sequence[str]], Awaitable[set[str]]]


class SeededGame(Game):
    """A game with what is stored beside its events."""

    seed: bytes = b""
    next_seed: bytes = b""
    """The one that the command being decided commits to."""
    counted: bool = False
    """Toward the limit of challenges."""
    woke_with: dict[bytes, bytes] | None = None
    """The no-op keys of its copy, if it was asleep."""


def derived(game: Game) -> Derived:
    """What a game has in the derived keys. `Games.write` writes the same with less work."""
    partition, found = keys.partition_of(game.id), {}
    if game.due_at:
        found[partition.schedule, game.id] = game.due_at
    if len(game.players) == 1 and not game.ended:
        found[partition.solos, f"{game.players[0]}:{game.id}"] = 0
    return found


class Games:
    commands = Command
    when_due = Expire()
    evolve = staticmethod(evolve)
    encode = staticmethod(history.encode)

    def __init__(self, store: Store, number: int, unrated_among: Among | None = None) -> None:
        self._unrated_among = unrated_among
        self.partition = keys.PARTITIONS[number]
        self._store = store
        self._challenges: dict[str, int] = {}
        self._moves = signals.Moves()
        self._time = Timekeeper(store, self.partition)
        self._waking: Waking | None = None

    def owns(self, game: str) -> bool:
        return ids.is_game_id(game) and keys.partition_of(game) is self.partition

    async def load(self, games: Collection[str]) -> dict[str, SeededGame | Exception]:
        key, loaded = self.partition.seeds, dict[str, SeededGame | Exception]()
        entries, [seeds] = await both(
            history.read_entries(self._store, games, confirmed=False),
            self._store.connection.read(key, [("HMGET", key, *games)], keep_errors=True),
        )
        asleep: dict[str, SeededGame] = {}
        copies = {}
        for place, game in enumerate(games):
            seed = b"" if isinstance(seeds, Exception) else seeds[place] or b""
            try:
                loaded[game] = state = _fold(game, history.decode_events(game, entries[game]), seed)
                if isinstance(stored := entries[game], streams.Asleep):
                    asleep[game], copies[game] = state, stored.source
                    state.woke_with = stored.no_op_keys
                elif state.history and not state.ended and not seed:
                    raise Damaged(f"Game {game} has lost its seed.")
            except (StoreError, LookupError, TypeError, ValueError) as error:
                loaded[game] = error
        if asleep:
            self._waking = Waking(self._store, self.partition)
            for game, unsealed in (await self._waking.wake(asleep, copies)).items():
                if isinstance(unsealed, bytes):
                    asleep[game].seed = unsealed
                else:
                    loaded[game] = unsealed
        return loaded

    async def prepare(
        self, commands: list[QueuedCommand[Command]], games: Mapping[str, SeededGame]
    ) -> None:
        """Reads the count of every scope that the commands could change."""
        self._moves, scopes = signals.Moves(), set()
        ending: dict[str, SeededGame] = {}
        await self._time.prepare(any(_is_sign_of_life(queued.command) for queued in commands))
        for queued in commands:
            if type(queued.command) in _ENDS_NO_GAME:
                continue
            if isinstance(queued.command, Start):
                if queued.command.opponents:
                    scopes.add(ids.challenge_scope([queued.player, *queued.command.opponents]))
            elif (game := games.get(queued.id)) and len(game.players) > 1:
                scopes.add(ids.challenge_scope(game.players))
                if game.rated and game.card_is_full(game.seats[0]):
                    ending[game.id] = game
        if ending and self._unrated_among:
            # A ban leaves a full card in its duel and writes no event, but the reply must show it.
            with suppress(StoreError):
                for cut in await self._unrated_among(self._store, list(ending)):
                    ending[cut].rated = False
        key = self.partition.challenges
        counts = await self._store.connection.one(key, "HMGET", key, *scopes) if scopes else []
        self._challenges = {scope: int(n or 0) for scope, n in zip(scopes, counts, strict=True)}

    def decide(self, game: SeededGame, queued: QueuedCommand[Command], now: int) -> list[Event]:
        command, hashed, game.next_seed = queued.command, queued.idempotency_hash, game.seed
        assert command
        context = Context(queued.player, now, game.seed, hashed)
        if type(command) in _OF_A_TURN:
            return decide(game, command, context)
        context.uptime = self._time.uptime
        if isinstance(command, Start):
            # The duel of a migrated invitation was started under another key.
            if game.history and begins_at_once(command):
                return []
            if game.history:
                raise Refusal("version_conflict", "The game has already begun.")
            context.seed = game.next_seed = secrets.token_bytes(dice.SEED_BYTES)
            if command.opponents:
                scope = ids.challenge_scope([queued.player, *command.opponents])
                context.open_challenges = self._challenges[scope]
        elif isinstance(command, Reseed):
            game.next_seed = secrets.token_bytes(dice.SEED_BYTES)
            context.next_commitment = dice.commitment(game.next_seed)
        elif isinstance(command, Expire) and game.auto_claim and game.status == "playing":
            self._time.put_off(game, now)
        return decide(game, command, context)

    def rewind(self, game: SeededGame, version: int) -> SeededGame:
        then = _fold(game.id, game.history[:version], game.seed)
        if then.ended:
            then.rated = game.rated
        return then

    def reply(self, game: SeededGame) -> bytes:
        uptime = self._time.uptime
        if not game.auto_claim:
            return _to_json(view(game, (), uptime.upgraded_at))
        # Only those that were known then, so that a repeat gets the same reply.
        known = [one for one in uptime.outages if one[1] <= game.history[-1].at]
        return _to_json(view(game, known))

    def write(
        self, game: SeededGame, events: Sequence[Event], command: bytes, writes: Writes
    ) -> bool:
        self._moves.games.append(game.id)
        if type(events[-1]) in _WITHIN_A_TURN:
            return False
        self._moves.turns.append((game.id, game.players))
        self._moves.finished |= game.status == "finished"
        self._update_seeds_and_counts(game, writes)
        turns.write(writes, self.partition, game)
        if game.auto_claim or game.expires_at:
            self._time.set_due(writes, game)
        if type(events[-1]) not in LIFECYCLE:
            return False
        solos.write(writes, game)
        for version, event in enumerate(events, game.version - len(events) + 1):
            if isinstance(event, Lifecycle):
                entry = history.log_entry(game.id, game.history, version, command)
                writes.append(self.partition.log, encoded := history.encode(entry))
                if isinstance(event, GameFinished) and entry.is_ranked:
                    writes.messages.append((keys.RESULTS_CHANNEL, encoded))
        return True

    def finish(self, writes: Writes) -> None:
        self._time.finish(writes)
        if self._waking:
            self._waking.write(writes)
            self._waking = None
        if self._moves.games:
            writes.messages.append((keys.MOVES_CHANNEL, signals.encode(self._moves)))

    def clear_cache(self) -> None:
        self._time.clear_cache()
        self._waking = None

    def _update_seeds_and_counts(self, game: SeededGame, writes: Writes) -> None:
        if (seed := b"" if game.ended else game.next_seed) != game.seed:
            writes.fields[self.partition.seeds, game.id] = game.seed = seed
        if change := counts_toward_limit(game) - game.counted:
            game.counted, scope = not game.counted, ids.challenge_scope(game.players)
            count = self._challenges[scope] = max(0, self._challenges[scope] + change)
            writes.fields[self.partition.challenges, scope] = b"%d" % count if count else b""


def _is_sign_of_life(command: Command | None) -> bool:
    """What the server sends, or a full store takes, does not show that players can move."""
    if isinstance(command, Start):
        return not begins_at_once(command)
    return type(command) not in _NO_SIGN_OF_LIFE


def _fold(game_id: str, events: list[Event], seed: bytes) -> SeededGame:
    game = SeededGame(game_id, seed=seed)
    evolve(game, *events)
    game.counted = counts_toward_limit(game)
    return game
