"""Withdraws the short-clock offers of a player who has left, so that nobody can count them out.

A page cannot tell closing from reloading, nor see the player's other devices. So the gateway waits,
and then asks all gateways whether the player is connected. If it stops meanwhile, the offers
stand until they expire.
"""

import asyncio
from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import new_key
from fivefold.features.games import keys, lists
from fivefold.features.games.commands import Decline
from fivefold.features.invitations import history, use_cases
from fivefold.features.players import keys as player_keys
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_gateway.accounts.sessions import Sessions
from fivefold_gateway.dispatch import Dispatcher
from fivefold_gateway.reads.games import read_games

SHORT_CLOCK_SECONDS = 300

_GRACE_SECONDS = 5
_ANSWER_SECONDS = 1
_NEWEST_OFFERS = 100
_ASK, _HERE = b"?", b"!"


class Absences:
    def __init__(self, store: Store, sessions: Sessions, dispatcher: Dispatcher) -> None:
        self._store = store
        self._sessions = sessions
        self._dispatcher = dispatcher
        self._waiting: dict[str, asyncio.Task[None]] = {}
        self._asked: set[str] = set()
        self._answers: asyncio.Queue[bytes] = asyncio.Queue()

    def note(self, player: str) -> None:
        if earlier := self._waiting.get(player):
            earlier.cancel()
        self._asked.discard(player)
        self._waiting[player] = asyncio.create_task(self._wait(player))

    def take_signal(self, signal: bytes) -> None:
        kind, player = signal[:1], signal[1:].decode()
        if kind == _HERE:
            self._asked.discard(player)
        elif self._sessions.is_connected(player):
            self._answers.put_nowait(_HERE + signal[1:])

    async def run(self) -> None:
        while signal := await self._answers.get():
            with suppress(StoreError):
                await self._publish(signal)

    async def _wait(self, player: str) -> None:
        await asyncio.sleep(_GRACE_SECONDS)
        self._asked.add(player)
        with suppress(StoreError):
            await self._publish(_ASK + player.encode())
            await asyncio.sleep(_ANSWER_SECONDS)
            if player in self._asked:
                await self._withdraw_links(player)
                await self._decline_challenges(player)
        self._asked.discard(player)
        del self._waiting[player]

    async def _publish(self, signal: bytes) -> None:
        channel = player_keys.PRESENCE_CHANNEL
        await self._store.connection.one(player_keys.ACCOUNTS, "PUBLISH", channel, signal)

    async def _withdraw_links(self, player: str) -> None:
        links, _ = await history.read_open(self._store, player, "", _NEWEST_OFFERS)
        for link in links:
            if _is_short(link.made.terms.turn_seconds):
                with suppress(Refusal):
                    await use_cases.withdraw(self._store, self._dispatcher, link.id, player)

    async def _decline_challenges(self, player: str) -> None:
        rows = await lists.read_rows(self._store, player, "active", "", _NEWEST_OFFERS)
        for game in await read_games(self._store, list(map(lists.game_of, rows))):
            agreed = any(seat.accepted and seat.player == player for seat in game.seats)
            if game.status == "challenged" and agreed and _is_short(game.turn_seconds):
                with suppress(Refusal):
                    partition = keys.partition_of(game.id)
                    await self._dispatcher.ask(partition, game.id, player, Decline(), new_key())


def _is_short(turn_seconds: int | None) -> bool:
    return turn_seconds is not None and turn_seconds <= SHORT_CLOCK_SECONDS
