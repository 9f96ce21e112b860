"""One audit from start to end: it snapshots each partition, hands its games out, and adds up."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from fivefold import declared, features
from fivefold.engine import streams
from fivefold.features.boards import named
from fivefold.features.findings import Faults
from fivefold.features.games import keys as game_keys
from fivefold.features.games import snapshot
from fivefold.features.games.check import Finding
from fivefold.features.games.history import LogEntry
from fivefold.features.games.snapshot import Listing, Snapshot
from fivefold.features.moderation.audit import digest_of_record
from fivefold.runtime.tasks import all_of
from fivefold.store import reads
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store, StoreSettings
from fivefold_ops.audit import fingerprint
from fivefold_ops.audit.archive import check_archive
from fivefold_ops.audit.fingerprint import Extent, Fingerprint
from fivefold_ops.audit.games import (
    Job,
    Outcome,
    check_games,
    check_schedule,
    check_seeds_and_counts,
    log_finding,
)
from fivefold_ops.audit.plain import check_feature
from fivefold_ops.audit.projections import check_projection
from fivefold_ops.audit.report import Report, dice_report
from fivefold_ops.audit.scratch import Scratch
from fivefold_ops.audit.traded_wins import TradedWins
from fivefold_ops.audit.workers import Workers, cores
from fivefold_ops.io.output import Advance
from fivefold_ops.settings.selection import Selection
from fivefold_ranking.plugins import Loaded

if TYPE_CHECKING:
    from fivefold.solver.fair_play import FairPlay

_GAMES_PER_JOB = 400
_LOG_ENTRIES_PER_WORKER = 1500
"""With fewer, another process costs more than it saves."""


class Plan(NamedTuple):
    selection: Selection = Selection()
    save: bool = False
    against: Fingerprint | None = None
    tables: Path | None = None
    """The solver's folder, to weigh luck and accuracy too."""
    jobs: int | None = None
    pool: Executor | None = None
    boards: Mapping[str, Loaded] = {}
    aggregate: tuple[str, str] | None = None
    """A feature's name and the id of the only aggregate to check. The selection has its games."""


class Audit:
    def __init__(self, store: Store, settings: StoreSettings, plan: Plan) -> None:
        self.fingerprint: Fingerprint | None = None
        """Taken if the plan asks for one, unless the history differs from `plan.against`."""
        self.fair_play: FairPlay | None = None
        self.traded_wins = TradedWins()
        self._store, self._settings, self._plan = store, settings, plan
        self._whole = plan.selection.everything and not plan.aggregate
        self._scratch = Scratch()
        self._faults = Faults()
        self._faces: Counter[int] = Counter()
        self._games = self._events = 0
        self._lag: int | None = None
        self._unchecked_boards: list[str] = []
        self._due_in_log: dict[tuple[str, int], LogEntry] = {}

    async def run(self, progress: Advance = lambda done, total: None) -> Report:
        began = time.monotonic()
        with closing(self._scratch):
            try:
                await self._check(progress)
            except Damaged as damage:
                self._faults.add([Finding(None, None, "keys", "a readable store", str(damage))])
        faults = self._faults
        faults.kept.sort(key=lambda one: (one.game is None, one.game or "", one.version is None))
        return Report(
            ok=not faults.count,
            games=self._games,
            events=self._events,
            faults=faults.count,
            findings=faults.kept,
            whole_store=self._whole,
            projection_lag=self._lag,
            dice=dice_report(self._faces),
            checked=faults.checked,
            unchecked_boards=self._unchecked_boards,
            seconds=round(time.monotonic() - began, 3),
        )

    async def _check(self, progress: Advance) -> None:
        store, plan = self._store, self._plan
        if plan.aggregate:
            self._faults.merge(await check_feature(store, *plan.aggregate))
            if not plan.selection.games:
                return
        # Before the snapshot, so that the log must list each of them by then.
        self._scratch.note_streams(plan.selection.games)
        if self._whole:
            async for names in reads.walk_keys(store, game_keys.ANY_GAME):
                self._scratch.note_streams(map(game_keys.game_in, names))
        await store.clock.set()
        now = store.clock.now()
        snapshots = [
            await snapshot.take_snapshot(store, one) for one in plan.selection.partitions(store)
        ]
        extents = [plan.against.extent] if plan.against else []
        extents += [Extent(now, [one.end for one in snapshots], None)] if plan.save else []

        await self._check_all(snapshots, extents, progress)
        await self._check_since(snapshots)
        self._faults.add(self._check_listing())
        await self._use_digests(extents)

    async def _check_all(
        self, snapshots: list[Snapshot], extents: list[Extent], progress: Advance
    ) -> None:
        plan, total, done = self._plan, sum(one.end for one in snapshots), 0
        worth_it = 0 if plan.selection.games else total // _LOG_ENTRIES_PER_WORKER
        count = plan.jobs or max(1, min(cores(), worth_it))
        jobs, lock = self._jobs(snapshots), asyncio.Lock()

        async def next_job() -> tuple[list[Listing], int] | None:
            async with lock:
                return await anext(jobs, None)

        async def replay(workers: Workers) -> None:
            nonlocal done
            while job := await next_job():
                self._take(await workers.do(check_games, Job(job[0], extents, plan.tables)))
                done += job[1]
                progress(done, total)

        async def compare(workers: Workers) -> None:
            for projection in declared.projections().values():
                faults, lag = await workers.do(check_projection, projection)
                self._faults.merge(faults)
                self._lag = max(self._lag or 0, lag)
            for feature in features.declared():
                if feature.audit or (feature.history and feature.history.plain):
                    self._faults.merge(await workers.do(check_feature, feature.name))
            self._faults.merge(await workers.do(check_archive))

        workers = Workers(self._store, self._settings, plan.pool if count > 1 else None)
        steps = [compare, self._check_boards] * self._whole + [replay] * (count + 1)
        try:
            async with asyncio.TaskGroup() as tasks:
                for step in steps:
                    tasks.create_task(step(workers))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _check_boards(self, _workers: Workers) -> None:
        """Checks them in this process, since a plugin's function cannot be sent to another."""
        listed, loaded = await named.read_all(self._store), self._plan.boards
        own = [n for n in listed if n in loaded and listed[n].built == loaded[n].version]
        own = [name for name in own if not listed[name].stopped]
        self._unchecked_boards = sorted(listed.keys() - own)
        checks = (check_projection(self._store, loaded[name].projection) for name in own)
        for faults, _ in await all_of(checks):
            self._faults.merge(faults)

    async def _jobs(self, snapshots: list[Snapshot]) -> AsyncIterator[tuple[list[Listing], int]]:
        """Yields games to check, and how many log entries they account for."""
        selection = self._plan.selection
        for one in snapshots:
            listings: list[Listing] = []
            open_games: list[Listing] = []
            passed = 0
            flaw = partial(self._flaw, one.partition)
            async for listing in snapshot.walk_games(self._store, one, flaw, selection.concerns):
                self._scratch.note_listed([listing.game])
                if not listing.ended:
                    open_games.append(listing)
                if selection.is_in_time(listing.entries[-1]):
                    listings.append(listing)
                if len(listings) == _GAMES_PER_JOB:
                    step = sum(len(listed.entries) for listed in listings)
                    yield listings, step
                    listings, passed = [], passed + step
            if self._whole:
                self._faults.add(check_seeds_and_counts(one, open_games))
                self._faults.add(check_schedule(one, open_games))
            yield listings, one.end - passed

    def _take(self, outcome: Outcome) -> None:
        self._games += outcome.games
        self._events += outcome.events
        self._faces += outcome.faces
        self._faults.add(outcome.findings)
        self._scratch.note_digests(outcome.digests)
        self._due_in_log |= {(entry.game, entry.version): entry for entry in outcome.due_in_log}
        self.traded_wins.merge(outcome.traded_wins)
        if self.fair_play and outcome.fair_play:
            self.fair_play.merge(outcome.fair_play)
        self.fair_play = self.fair_play or outcome.fair_play

    def _flaw(self, partition: int, first: int, last: int, found: str) -> None:
        if self._whole:
            entries = f"entry {first}" if first == last else f"entries {first} to {last}"
            expected = f"{entries} in the log of partition {partition}"
            self._faults.add([Finding(None, None, "log", expected, found)])

    async def _check_since(self, snapshots: list[Snapshot]) -> None:
        """Checks that what open games did after the snapshot is in the log by now."""
        store, due = self._store, self._due_in_log
        for partition, after, *_ in snapshots if due else []:
            end = await streams.end(store, game_keys.PARTITIONS[partition].log)
            flaw = partial(self._flaw, partition)
            async for _, found in snapshot.walk_entries(store, partition, after, end, flaw):
                expected = due.pop((found.game, found.version), found)
                if expected != found:
                    self._faults.add([log_finding(expected, found)])
        self._faults.add(log_finding(entry, None) for entry in due.values())

    def _check_listing(self) -> Iterator[Finding]:
        if not self._plan.selection.player:
            for game in self._scratch.unlisted():
                yield Finding(game, 1, "log", "the game in its partition's log", "nothing")
        for game in self._scratch.listed_twice():
            yield Finding(game, None, "log", "no entry after the game's end", "more")

    async def _use_digests(self, extents: list[Extent]) -> None:
        taken = [
            fingerprint.take(self._store.id, extent, self._scratch.digests(number))
            for number, extent in enumerate(extents)
        ]
        changes = []
        if saved := self._plan.against:
            items = (one.item() for one in self._scratch.digests(0))
            changes = list(fingerprint.compare(saved, taken[0], items))
            if saved.record and saved.record != (now := await self._pin(saved.record.entries)):
                expected = (
                    f"the record's first {now.entries} entries with digest {saved.record.digest}"
                )
                changes.append(Finding(None, None, "fingerprint", expected, now.digest))
            self._faults.add(changes)
        if self._plan.save and not changes:
            actions = self._faults.checked.get("actions")
            pinned = await self._pin(actions) if actions else UNSET
            self.fingerprint = replace(taken[-1], record=pinned).sealed()

    async def _pin(self, entries: int) -> fingerprint.RecordDigest:
        return fingerprint.RecordDigest(entries, await digest_of_record(self._store, entries))
