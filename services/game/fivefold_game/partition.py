"""One partition's loop: read a batch, load what it needs, decide, commit."""

import time

import structlog

from fivefold import ids
from fivefold.eventstore.commit import Fence, Refused, commit, read_fence
from fivefold.eventstore.queue import QueuedCommand
from fivefold.games.commands import Start
from fivefold.games.history import Entry
from fivefold.runtime import logs, metrics
from fivefold.store import identity, keys
from fivefold.store.opening import Store
from fivefold_game.batch import Batch
from fivefold_game.parcels import unpack
from fivefold_game.tables import Tables

CACHED_GAMES = 20_000
"""For a whole store; each partition gets its share."""

_COMMANDS = metrics.counter(
    "fivefold_game_commands", "Commands handled.", "outcome", ("ok", "internal")
)
_BATCHES = metrics.counter(
    "fivefold_game_batches", "Batches decided.", "outcome", ("committed", "refused")
)
_BATCH_SECONDS = metrics.histogram(
    "fivefold_game_batch_seconds", "From reading a batch to its commit."
)

log = structlog.get_logger()


class Partition:
    def __init__(self, store: Store, number: int, worker: str) -> None:
        self.stream = keys.PARTITIONS[number].commands
        self.cursor: bytes | None = None
        self._store = store
        self._number = number
        self._worker = worker.encode()
        self._fence = Fence()
        self._tables = Tables(store, number, CACHED_GAMES // store.partitions)
        self._log_all = logs.debugging()

    async def locate(self) -> None:
        fence = await read_fence(self._store, self._number)
        if fence != self._fence:
            await identity.check(self._store)
            self.forget()
        self._fence, self.cursor = fence, fence.cursor

    def forget(self) -> None:
        self.cursor = None
        self._tables.by_game.clear()

    async def handle(self, entries: list[Entry]) -> None:
        began = time.monotonic()
        parcels, broken = unpack(entries)
        orders = [order for parcel in parcels for order in parcel.orders]
        tables = self._tables.by_game
        games = {order.game for order in orders}
        if cold := [game for game in games if game not in tables and self._is_mine(game)]:
            await self._tables.load(cold)
        challenges = await self._count_challenges(orders)

        batch = Batch(self._number, self._store.clock.now(), tables, challenges)
        for letter in broken:
            batch.bury(*letter)
        for parcel in parcels:
            batch.take(parcel)
        fence = Fence(entries[-1][0] + b" " + self._worker)
        try:
            await commit(self._store, self._number, self._fence, fence, batch.writes())
        except Refused as refusal:
            log.info("batch refused; reading again", partition=self._number, reason=str(refusal))
            _BATCHES.labels("refused").inc()
            self.forget()
            return
        self._fence, self.cursor = fence, fence.cursor
        self._tables.tidy([game for game in games if game in tables])
        self._report(batch, time.monotonic() - began)

    def _is_mine(self, game: str) -> bool:
        return ids.is_game_id(game) and ids.partition_of(game) == self._number

    async def _count_challenges(self, orders: list[QueuedCommand]) -> dict[str, int]:
        scopes = set()
        for order in orders:
            if isinstance(order.command, Start):
                if order.command.opponents:
                    scopes.add(ids.challenge_scope([order.player, *order.command.opponents]))
            elif (table := self._tables.by_game.get(order.game)) and len(table.game.players) > 1:
                scopes.add(ids.challenge_scope(table.game.players))
        if not scopes:
            return {}
        key = keys.PARTITIONS[self._number].challenges
        counts = await self._store.link.one(key, "HMGET", key, *scopes)
        return {scope: int(count or 0) for scope, count in zip(scopes, counts, strict=True)}

    def _report(self, batch: Batch, seconds: float) -> None:
        _BATCHES.labels("committed").inc()
        _BATCH_SECONDS.observe(seconds)
        metrics.count(_COMMANDS, [answer.code or "ok" for _, answer in batch.outcomes])
        for order, answer in batch.outcomes:
            if answer.milestone or self._log_all:
                (log.info if answer.milestone else log.debug)(
                    "command handled",
                    command=ids.command_id(order.idempotency_hash),
                    type=type(order.command).__name__,
                    game=order.game,
                    outcome=answer.code or "ok",
                )
