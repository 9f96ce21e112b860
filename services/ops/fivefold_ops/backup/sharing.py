"""Which files of the backup before can serve a new one."""

import hashlib
from collections.abc import Iterable
from itertools import groupby, takewhile
from typing import NamedTuple

from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.store import meta
from fivefold.store.opening import Store
from fivefold_ops.backup import games
from fivefold_ops.backup.folder import Folder, Manifest, NewBackup, Part, Position, Taken
from fivefold_ops.backup.moment import Moment
from fivefold_ops.io import output

FILES_PER_MERGE = 24
_SMALL_BYTES = 4 * 2**20
_READ_BYTES = 8 * 2**20


class Inherited(NamedTuple):
    """The files to build on."""

    history: list[Part]
    asleep: list[Part]
    slept: list[int]
    """The steps that `asleep` goes up to."""
    last_read: str


async def inherit(
    store: Store, folder: Folder, now: Moment, newest: tuple[Taken, Manifest] | None
) -> Inherited:
    if not newest or newest[1].store_format != store.format:
        return Inherited([], [], [], "")
    taken, before = newest
    parts = [*before.history, *before.asleep]
    in_turn = _in_turn(parts, before.last_read)
    bad = _damaged(folder, before, taken.path.stat().st_mtime_ns, in_turn)
    # A game that was damaged in the store may have been mended since.
    bad |= {one.file for one in parts if await games.any_is_readable(store, one.tally.lost)}
    history = list(takewhile(lambda part: part.file not in bad, before.history))
    held: dict[tuple[str, Position], bool] = {}
    # A restore, a repair or a failover may have set a log back, and it may have grown again.
    while not await _store_has(store, now, positions(history), held):
        history.pop()
    last_read = in_turn[-1] if in_turn else ""
    if bad or history != before.history or not _asleep_still_serves(now, before):
        return Inherited(history, [], [], last_read)
    return Inherited(history, before.asleep, before.slept, last_read)


def _asleep_still_serves(now: Moment, before: Manifest) -> bool:
    """Not if the store has gone back, or most of the copies are of games that have woken."""
    copies = sum(part.tally[games.COPIES] for part in before.asleep)
    return (
        before.epoch == meta.epoch_of(now.header.epochs)
        and all(one.slept >= before.slept[one.partition] for one in now.snapshots)
        and copies <= 2 * sum(len(one.asleep) for one in now.snapshots)
    )


def merged(folder: Folder, new: NewBackup, parts: list[Part]) -> list[Part]:
    """Joins a run of small files into a new one, so that years of backups leave few."""
    if not (run := _run_to_merge(parts)):
        return parts
    with new.writing(run[0].file.partition("/")[0]) as (joined, writer):
        for part in run:
            for chunk in folder.read(part.file):
                writer.write(chunk)
            joined.tally.add(part.tally)
    joined.ends, joined.level = positions(run), run[0].level + 1
    start = parts.index(run[0])
    return [*parts[:start], joined, *parts[start + len(run) :]]


def positions(parts: Iterable[Part]) -> dict[str, Position]:
    return {log: position for part in parts for log, position in part.ends.items()}


def position_of(entry: Entry) -> Position:
    return streams.number_of(entry[0]), hashlib.sha256(entry[1][1]).hexdigest()[:16]


def _run_to_merge(parts: list[Part]) -> list[Part]:
    for level, run in groupby(parts, lambda part: part.level if part.size < _SMALL_BYTES else None):
        if level is not None and len(some := list(run)) >= FILES_PER_MERGE:
            return some[:FILES_PER_MERGE]
    return []


def _in_turn(parts: list[Part], last_read: str) -> list[str]:
    """Returns the files that follow the one that was read last, up to a fixed amount."""
    files, size = [], 0
    for part in sorted(parts, key=lambda part: (part.file <= last_read, part.file)):
        files.append(part.file)
        if (size := size + part.size) >= _READ_BYTES:
            break
    return files


def _damaged(folder: Folder, before: Manifest, written_ns: int, in_turn: list[str]) -> set[str]:
    """Checks every file's size, but reads few, so that a backup's time does not grow with history.

    It reads those that have been touched, those that are about to be merged, and those `in_turn`.
    """
    to_merge = (*_run_to_merge(before.history), *_run_to_merge(before.asleep))
    due, bad = {*in_turn, *(one.file for one in to_merge)}, set()
    for part in (*before.history, *before.asleep):
        fault = folder.fault(part, reading=False)
        if not fault and (
            part.file in due or (folder.path / part.file).stat().st_mtime_ns > written_ns
        ):
            fault = folder.fault(part, reading=True)
        if fault:
            output.warning(f"{fault} Earlier backups need it. This one saves its content again.")
            bad.add(part.file)
    return bad


async def _store_has(
    store: Store, now: Moment, ends: dict[str, Position], held: dict[tuple[str, Position], bool]
) -> bool:
    """`held` keeps the answer for each entry."""
    for log, position in ends.items():
        if (number := position[0]) > now.ends.get(log, 0):
            return False
        if (log, position) not in held:
            entries = await streams.read(store, log, number - 1, 1)
            held[log, position] = [position] == list(map(position_of, entries))
        if not held[log, position]:
            return False
    return True
