"""Keeps each named board: builds it when its plugin is new or has changed, then follows the logs.

A board's leases are those of one version of it. So while two versions run, as in a rolling upgrade,
the listed one keeps the board until its last worker has gone.
"""

import time
from collections.abc import Mapping, Sequence

import structlog
from msgspec.structs import replace

from fivefold import declared
from fivefold.engine.commit import Conflict
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress, together
from fivefold.engine.projections import EVERYTHING, GENERATIONS
from fivefold.engine.subscription import Follower, Log
from fivefold.engine.throttle import Throttle
from fivefold.features.boards import named
from fivefold.features.boards.named import Listing
from fivefold.features.boards.scoring import BoardFailed
from fivefold.features.changes import BOARDS_CHANNEL, LONGEST_PAUSE
from fivefold.features.players.accounts import LOG as ACCOUNT_LOG
from fivefold.features.rule_sets import catalogue
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_ranking import generations
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projector import Projector
from fivefold_ranking.rebuild import rebuild_these

_LOOK_SECONDS = 1.0
_ABANDONED_SECONDS = 60

logger = structlog.get_logger()


def keeping_boards(store: Store, feed: Feed, boards: Mapping[str, Loaded]) -> list[Job]:
    jobs = [
        Job(
            loaded.projection.name,
            _Keeper(store, feed, loaded).step,
            follows=[log.stream for log in declared.logs_of(store, loaded.projection)],
            lease=named.lease_of(name, loaded.version),
            throttle=Throttle(0, LONGEST_PAUSE),
        )
        for name, loaded in boards.items()
    ]
    return [*jobs, _dropping_abandoned(store)]


async def rebuild_boards(
    store: Store, boards: Mapping[str, Loaded], names: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Rebuilds the named boards, or all. Returns those done, and those left to the service."""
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
    if await catalogue.find(store, loaded.board.name):
        raise BoardFailed(f"The board {loaded.board.name} has the id of a rule set. Rename it.")
    await rebuild_these(store, [loaded.projection])
    await named.write(store, replace(loaded.listing, built=loaded.version))
    await store.connection.one(named.LISTINGS, "PUBLISH", BOARDS_CHANNEL, EVERYTHING)


class _Keeper:
    def __init__(self, store: Store, feed: Feed, loaded: Loaded) -> None:
        self._store = store
        self._loaded = loaded
        self._name = loaded.board.name
        self._has_tried = False
        self._followers = {
            log: Follower(store, feed, log, _Projector(store, loaded, log))
            for log in declared.logs_of(store, loaded.projection)
        }

    async def step(self) -> Progress:
        stored = await named.read(self._store, self._name)
        if not (listing := await self._claim(stored)):
            return Progress(again_in=_LOOK_SECONDS)
        # One that has failed is tried again by a new process, or after `rebuild`.
        if listing.stopped and self._has_tried:
            # Its rows are still shown, so bans and erasures have to reach them.
            accounts = self._followers[ACCOUNT_LOG]
            return await accounts.step() if await self._has_rows() else Progress()
        self._has_tried, listing = True, replace(listing, stopped="")
        if listing != stored:
            await named.write(self._store, listing)
        try:
            if not listing.is_ready:
                await _build(self._store, self._loaded)
                return Progress(1, more=True)
            return await together(follower.step() for follower in self._followers.values())
        except BoardFailed as failure:
            logger.error("board stopped", reason=str(failure), exc_info=failure.__cause__)
            await named.write(self._store, replace(listing, stopped=str(failure)))
            await self._store.connection.one(named.LISTINGS, "PUBLISH", BOARDS_CHANNEL, EVERYTHING)
            return Progress(1)

    async def _claim(self, listing: Listing | None) -> Listing | None:
        """Claims the board for this version. Returns None while another version has it."""
        store = self._store
        if listing and listing.version == self._loaded.version:
            return listing
        if listing and await leases.workers(store, named.lease_of(self._name, listing.version)):
            return None
        return self._loaded.listing

    async def _has_rows(self) -> bool:
        live = self._loaded.projection.own("live")
        return bool(await self._store.connection.one(GENERATIONS, "HEXISTS", GENERATIONS, live))


class _Projector(Projector):
    def __init__(self, store: Store, loaded: Loaded, log: Log) -> None:
        super().__init__(store, loaded.projection, log)
        self._loaded = loaded
        self._checked = ""

    async def locate(self) -> int:
        checkpoint = await super().locate()
        if self._generation.name != self._checked:
            listing = await named.read(self._store, self._loaded.board.name)
            if not listing or listing.version != self._loaded.version:
                raise Conflict("another version of the plugin has taken over")
            self._checked = self._generation.name
        return checkpoint


def _dropping_abandoned(store: Store) -> Job:
    """A board goes once no ranking worker has had its plugin for a minute."""
    since: dict[str, float] = {}

    async def step() -> Progress:
        nonlocal since
        before, since, now = since, {}, time.monotonic()
        for name, listing in (await named.read_all(store)).items():
            if not await leases.workers(store, named.lease_of(name, listing.version)):
                since[name] = before.get(name, now)
            if now - since.get(name, now) > _ABANDONED_SECONDS:
                await store.connection.one(named.LISTINGS, "HDEL", named.LISTINGS, name)
                await generations.delete(store, named.projection_of(name))
        return Progress()

    return Job("abandoned boards", step)
