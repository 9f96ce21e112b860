"""The one path of a command, from HTTP and from a WebSocket alike."""

import asyncio
import secrets

from fivefold import ids
from fivefold.api.problems import Refusal, no_such
from fivefold.eventstore import queue
from fivefold.eventstore.queue import Answer
from fivefold.games import history
from fivefold.games.commands import Move, Start
from fivefold.players import accounts
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher, Done
from fivefold_gateway.limits import Limits
from fivefold_gateway.vitals import Vitals


class Play:
    """`move` and `start` give the command's mark, and call `done` when the answer comes."""

    def __init__(
        self, store: Store, dispatcher: Dispatcher, limits: Limits, vitals: Vitals
    ) -> None:
        self._store = store
        self._dispatcher = dispatcher
        self._limits = limits
        self._vitals = vitals

    def move(self, player: str, game: str, command: Move, key: str | None, done: Done) -> bytes:
        self._limits.take_command(player)
        if not self._store.holds(game):
            game = game_named(self._store, game)
        return self._send(player, game, command, key or new_key(), key is not None, done)

    async def start(self, player: str, command: Start, key: str | None, done: Done) -> bytes:
        if player in command.opponents:
            raise Refusal("self_challenge", "You cannot challenge yourself. Start a solo game.")
        self._limits.take_command(player)
        key = key or new_key()
        game = ids.game_id(player, command.opponents, key, self._store.partitions)
        try:
            await self._check_start(player, command)
        except Refusal:
            # A repeat gets its first reply, whatever has changed since.
            if not await history.game_exists(self._store, game):
                raise
        return self._send(player, game, command, key, True, done)

    async def _check_start(self, player: str, command: Start) -> None:
        if command.opponents:
            await self._limits.take("challenges", player)
            found = await accounts.get_many(self._store, command.opponents)
            for opponent in command.opponents:
                if opponent not in found or found[opponent].hidden:
                    raise no_such("player among `opponents`")
                if player in found[opponent].blocked:
                    raise Refusal("blocked", f"{opponent} takes no challenges from you.")
        if self._vitals.nearly_full:
            raise Refusal(
                "unavailable", "The store is nearly full, so only running games go on.", 60
            )

    def _send(
        self, player: str, game: str, command: Start | Move, key: str, keyed: bool, done: Done
    ) -> bytes:
        mark = ids.idempotency_hash(player, game, key, queue.encode(command))
        self._dispatcher.send(game, player, mark, command, keyed, done)
        return mark


class Awaited:
    """A `Done` for a caller who would rather await."""

    def __init__(self) -> None:
        self._future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()

    def __call__(self, answer: Answer) -> None:
        if not self._future.done():
            self._future.set_result(answer)

    async def game(self) -> bytes:
        """The game as JSON. Raises `Refusal`."""
        answer = await self._future
        if answer.code:
            raise Refusal(answer.code, answer.body.decode())
        return answer.body


def game_named(store: Store, text: str) -> str:
    game = text.strip().lower()
    if not store.holds(game):
        raise no_such("game")
    return game


def new_key() -> str:
    return secrets.token_hex(16)
