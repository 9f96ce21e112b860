"""The one path of a command, from HTTP and from a WebSocket alike."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack

from fivefold import ids
from fivefold.api.problems import Refusal, no_such
from fivefold.engine.idempotency import idempotency_hash, new_key
from fivefold.engine.queue import Answer
from fivefold.engine.sender import Done
from fivefold.features.games import duels, history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Move, Start, terms_of
from fivefold.features.invitations import limit
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RULES
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher
from fivefold_gateway.limits import Limits
from fivefold_gateway.room import Room
from fivefold_gateway.solo_limit import SoloLimit
from fivefold_gateway.solo_moves import SoloMoves
from fivefold_gateway.store_health import StoreHealth


class Play:
    """`move` and `start` give the command's idempotency hash, and call `done` with its answer."""

    def __init__(
        self, store: Store, dispatcher: Dispatcher, limits: Limits, store_health: StoreHealth
    ) -> None:
        self.room = Room(store, limits, store_health)
        self.solo_moves = SoloMoves(store, limits, store_health)
        self._solo_limit = SoloLimit(store)
        self._store = store
        self._dispatcher = dispatcher
        self._limits = limits

    def move(
        self, player: str, game: str, command: Move, key: str | None, done: Done, network: str
    ) -> bytes:
        self._limits.take_command(player)
        if not self._store.holds(game):
            game = game_named(self._store, game)
        if self.solo_moves.are_counted:
            done = self.solo_moves.admit(network, player, game, command, done)
        try:
            return self._send(player, game, command, key or new_key(), key is not None, done)
        except Refusal:
            self.solo_moves.withdraw(player, game)
            raise

    async def start(
        self, player: str, command: Start, key: str | None, done: Done, network: str
    ) -> bytes:
        if player in command.opponents:
            raise Refusal("self_challenge", "You cannot challenge yourself. Start a solo game.")
        self._limits.take_command(player)
        key = key or new_key()
        game = ids.game_id(player, command.opponents, key, self._store.partitions)
        hashed = idempotency_hash(player, game, key, command)
        is_answered = asyncio.Event()
        async with limit.one_at_a_time(self._store, (player, *command.opponents), game):
            sent, seated = await self.prepare(player, command)
            with ExitStack() as reservation:
                try:
                    await self.check_start(player, game, command, seated, network, reservation)
                except Refusal:
                    # A repeat gets its first reply, whatever has changed since.
                    if not await history.game_exists(self._store, game):
                        raise

                def answered(answer: Answer) -> None:
                    kept.close()
                    is_answered.set()
                    done(answer)

                partition = game_keys.partition_of(game)
                self._dispatcher.send(partition, game, player, hashed, sent, True, answered)
                kept = reservation.pop_all()
            if len(command.opponents) == 1:
                await is_answered.wait()
        return hashed

    async def prepare(self, player: str, command: Start) -> tuple[Start, Mapping[str, Account]]:
        """Returns the start with the terms that the server sets, and a challenge's accounts."""
        if not command.opponents and command.rules in RULES:
            return command, {}
        players = (player, *command.opponents) if command.opponents else ()
        seated, terms = await accounts.get_many(self._store, players), terms_of(command)
        return await duels.with_rated(self._store, player, command, terms, seated), seated

    async def check_start(
        self,
        player: str,
        game: str,
        command: Start,
        seated: Mapping[str, Account],
        network: str,
        reservation: ExitStack,
    ) -> None:
        """Raises `Refusal` if the game may not start. Close `reservation` after the answer."""
        await catalogue.check_offered(self._store, command.rules)
        if command.opponents:
            await self._limits.take("challenges", player)
            for opponent in command.opponents:
                if opponent not in seated or seated[opponent].hidden:
                    raise no_such(f"player among `opponents` as {opponent}")
                if player in seated[opponent].blocked:
                    raise Refusal("blocked", f"{opponent} takes no challenges from you.")
            if len(command.opponents) == 1:
                await limit.check(self._store, (player, *command.opponents), game)
        elif self._limits.on:
            reservation.callback(await self._solo_limit.reserve(player))
        await self.room.take_for_game(network, game)

    def _send(
        self, player: str, game: str, command: Move, key: str, keyed: bool, done: Done
    ) -> bytes:
        hashed = idempotency_hash(player, game, key, command)
        self._dispatcher.send(
            game_keys.partition_of(game), game, player, hashed, command, keyed, done
        )
        return hashed


def game_named(store: Store, text: str) -> str:
    game = text.strip().lower()
    if not store.holds(game):
        raise no_such("game")
    return game
