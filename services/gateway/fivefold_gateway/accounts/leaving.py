"""Ends the open games of erased players.

The account is erased first, and listed as leaving in the same step. So any gateway can finish the
job after a crash, and does it once more when the player's last commands can no longer fire.
"""

import asyncio
from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.eventstore import projections, queue
from fivefold.eventstore.idempotency import new_key
from fivefold.eventstore.sender import may_pass
from fivefold.games import history, keys, lists
from fivefold.games.commands import Decline, Forfeit
from fivefold.players import accounts
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher

_PAGE = 100


class Leaving:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store = store
        self._dispatcher = dispatcher

    async def run(self) -> None:
        while True:
            await asyncio.sleep(2)
            settled = self._store.clock.now() - 2 * queue.COMMAND_LIFE_MS
            with suppress(StoreError):
                for player in await accounts.leaving(self._store, settled):
                    if await self.end_games(player):
                        await accounts.has_left(self._store, player)

    async def end_games(self, player: str) -> bool:
        """False if it has to be tried again."""
        try:
            games = sorted(await self._open_games(player))
        except StoreError:
            return False
        ended = []
        for start in range(0, len(games), _PAGE):
            some = games[start : start + _PAGE]
            ended += await asyncio.gather(*(self._end(player, game) for game in some))
        return all(ended)

    async def _open_games(self, player: str) -> set[str]:
        logs = [str(partition) for partition in range(self._store.partitions)]
        _, checkpoints = await projections.locate(self._store, lists.LISTS, logs)
        games: set[str] = set()
        before = ""
        while rows := await lists.read_rows(self._store, player, "active", before, _PAGE):
            games.update(map(lists.game_of, rows))
            before = rows[-1]
        # The projections may be behind; the logs have the rest.
        for partition in range(self._store.partitions):
            async for _, entry in history.walk_log(
                self._store, partition, checkpoints[str(partition)]
            ):
                if player in entry.players:
                    games.add(entry.game)
        return games

    async def _end(self, player: str, game: str) -> bool:
        for command in (Decline(), Forfeit()):
            try:
                await self._dispatcher.ask(keys.home_of(game), game, player, command, new_key())
            except Refusal as refusal:
                if may_pass(refusal):
                    return False
        return True
