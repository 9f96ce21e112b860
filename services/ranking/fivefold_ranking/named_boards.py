"""Keeps each named board: builds it when its plugin is new or has changed, then follows the logs.

A board's leases are those of one version of it. So while two versions run, as in a rolling upgrade,
the listed one keeps the board until its last worker has gone.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import structlog
from msgspec.structs import replace

from fivefold import catalogue
from fivefold.boards import named
from fivefold.boards.named import Listing
from fivefold.boards.rows import BOARDS_CHANNEL
from fivefold.eventstore.commit import Conflict
from fivefold.eventstore.projections import EVERYTHING, GENERATIONS
from fivefold.eventstore.streams import Entry
from fivefold.eventstore.subscription import Feed, Log, follow
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import stop
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_ranking import generations
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projections.named import BoardFailed
from fivefold_ranking.projector import Projector
from fivefold_ranking.rebuild import rebuild_these

_LOOK_SECONDS = 1.0
_ABANDONED_SECONDS = 60

logger = structlog.get_logger()


async def keep_boards(store: Store, boards: Mapping[str, Loaded], feed: Feed) -> None:
    async with asyncio.TaskGroup() as tasks:
        for name, loaded in boards.items():
            lease, job = named.lease_of(name, loaded.version), _Keeper(store, loaded, feed).run
            tasks.create_task(leases.work(store, lease, leases.new_name(), [job]))
        await _drop_abandoned(store)


async def rebuild_boards(
    store: Store, boards: Mapping[str, Loaded], names: Sequence[str]
) -> tuple[list[str], list[str]]:
    """With no names, all. Gives those rebuilt here, and those left to the ranking service."""
    listed, here, left, failures = await named.read_all(store), [], [], []
    for name in names or [*boards, *(listed.keys() - boards.keys())]:
        listing, loaded = listed.get(name), boards.get(name)
        if loaded and (not listing or listing.version == loaded.version):
            try:
                await _build(store, loaded)
                here.append(name)
            except BoardFailed as failure:
                failures.append(str(failure))
        elif listing:
            await named.write(store, replace(listing, built="", stopped=""))
            left.append(name)
    if failures:
        raise BoardFailed(f"{' '.join(failures)} All else that was asked for is rebuilt.")
    return here, left


async def _build(store: Store, loaded: Loaded) -> None:
    await rebuild_these(store, [loaded.projection])
    await named.write(store, replace(loaded.listing, built=loaded.version))
    await store.link.one(named.LISTINGS, "PUBLISH", BOARDS_CHANNEL, EVERYTHING)


class _Keeper:
    def __init__(self, store: Store, loaded: Loaded, feed: Feed) -> None:
        self._store = store
        self._loaded = loaded
        self._name = loaded.board.name
        self._feed = feed

    async def run(self) -> None:
        complaint, may_try = Complaint("cannot keep a board; trying again", board=self._name), True
        while True:
            try:
                listing = await self._claim()
                # One that has failed is tried again by a new process, or after `rebuild`.
                if listing and (may_try or not listing.stopped):
                    may_try = False
                    await self._keep(replace(listing, stopped=""))
                elif listing and await self._has_rows():
                    # Its rows are still shown, so bans and erasures have to reach them.
                    await self._follow(listing, [catalogue.ACCOUNT_LOG])
                complaint.withdraw()
            except Exception as error:
                complaint.make(error, expected=StoreError)
            await asyncio.sleep(_LOOK_SECONDS)

    async def _claim(self) -> Listing | None:
        """None while another version has it."""
        store, listing = self._store, await named.read(self._store, self._name)
        if listing and listing.version == self._loaded.version:
            return listing
        if listing and await leases.workers(store, named.lease_of(self._name, listing.version)):
            return None
        return self._loaded.listing

    async def _keep(self, listing: Listing) -> None:
        await named.write(self._store, listing)
        try:
            if not listing.is_ready:
                await _build(self._store, self._loaded)
                listing = replace(listing, built=listing.version)
            await self._follow(listing, catalogue.logs_of(self._store, self._loaded.projection))
        except BoardFailed as failure:
            logger.error("board stopped", reason=str(failure), exc_info=failure.__cause__)
            await named.write(self._store, replace(listing, stopped=str(failure)))
            await self._store.link.one(named.LISTINGS, "PUBLISH", BOARDS_CHANNEL, EVERYTHING)

    async def _has_rows(self) -> bool:
        live = self._loaded.projection.own("live")
        return bool(await self._store.link.one(GENERATIONS, "HEXISTS", GENERATIONS, live))

    async def _follow(self, listing: Listing, logs: Sequence[Log]) -> None:
        """Until its listing changes."""
        store, failures = self._store, list[BoardFailed]()
        following = [
            asyncio.create_task(
                follow(store, log, [_Projector(store, self._loaded, log, failures)], self._feed)
            )
            for log in logs
        ]
        try:
            while not failures and await named.read(store, self._name) == listing:
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            await stop(*following)
        if failures:
            raise failures[0]


class _Projector(Projector):
    def __init__(self, store: Store, loaded: Loaded, log: Log, failures: list[BoardFailed]) -> None:
        super().__init__(store, loaded.projection, log)
        self._loaded = loaded
        self._failures = failures
        self._checked = ""

    async def locate(self) -> int:
        checkpoint = await super().locate()
        if self._generation.name != self._checked:
            listing = await named.read(self._store, self._loaded.board.name)
            if not listing or listing.version != self._loaded.version:
                raise Conflict("another version of the plugin has taken over")
            self._checked = self._generation.name
        return checkpoint

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        try:
            await super().handle(checkpoint, entries)
        except BoardFailed as failure:
            self._failures.append(failure)
            await asyncio.Event().wait()


async def _drop_abandoned(store: Store) -> None:
    """A board goes once no ranking worker has had its plugin for a minute."""
    since: dict[str, float] = {}
    while True:
        await asyncio.sleep(5 * _LOOK_SECONDS)
        before, since, now = since, {}, time.monotonic()
        with suppress(StoreError):
            for name, listing in (await named.read_all(store)).items():
                if not await leases.workers(store, named.lease_of(name, listing.version)):
                    since[name] = before.get(name, now)
                if now - since.get(name, now) > _ABANDONED_SECONDS:
                    await store.link.one(named.LISTINGS, "HDEL", named.LISTINGS, name)
                    await generations.delete(store, named.projection_of(name))
