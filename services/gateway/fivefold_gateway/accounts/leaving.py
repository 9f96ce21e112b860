"""Ends the open games of erased players, and those that banned players have with other people.

The account changes first, and is listed as leaving in the same step. So any gateway can finish the
job after a crash, and does it once more when the player's last commands can no longer fire.
"""

import asyncio
from contextlib import suppress

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.api.views import OPEN
from fivefold.eventstore import projections, queue
from fivefold.eventstore.idempotency import new_key
from fivefold.eventstore.sender import may_pass
from fivefold.games import history, keys, lists
from fivefold.games.commands import Decline, Forfeit
from fivefold.operators import moderation, unrating
from fivefold.players import accounts
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher
from fivefold_gateway.reads.games import read_games

_PAGE = 100


class Leaving:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store = store
        self._dispatcher = dispatcher

    async def run(self) -> None:
        store = self._store
        while True:
            await asyncio.sleep(1)
            with suppress(StoreError, Refusal):
                settled = await accounts.leaving(
                    store, store.clock.now() - 2 * queue.COMMAND_LIFE_MS
                )
                for player in await accounts.leaving(store, store.clock.now()):
                    if await self.end_games(player) and player in settled:
                        await accounts.has_left(store, player)
                await moderation.lift_bans_that_have_run_out(store)
                await unrating.settle(store)

    async def end_games(self, player: str) -> bool:
        """False if it has to be tried again."""
        try:
            account = await accounts.get(self._store, player)
            if account is None or not account.hidden:
                return True
            found = await self._open_games(player)
            games = sorted(found if account.erased else await self._with_people(player, found))
        except StoreError:
            return False
        ended = []
        for start in range(0, len(games), _PAGE):
            some = games[start : start + _PAGE]
            ended += await all_of(self._end(player, game) for game in some)
        with suppress(StoreError, Refusal):
            await unrating.settle(self._store)
        return all(ended)

    async def _with_people(self, banned: str, games: set[str]) -> list[str]:
        """They are noted for unrating first, since a crash may come just after a forfeit."""
        shared = [
            game.id
            for game in await read_games(self._store, sorted(games))
            if game.status in OPEN
            and not any(seat.player == banned and seat.forfeited for seat in game.seats)
            and any(seat.player != banned and not ids.is_bot(seat.player) for seat in game.seats)
        ]
        await unrating.expect(self._store, banned, shared)
        return shared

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
