"""Which files of the backup before can serve a new one."""

import hashlib
from collections.abc import Iterable
from itertools import groupby

from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.store import meta
from fivefold.store.opening import Store
from fivefold_ops.backup import games
from fivefold_ops.backup.folder import Folder, Manifest, NewBackup, Part, Position, Unusable
from fivefold_ops.backup.moment import Moment
from fivefold_ops.io import output

FILES_PER_MERGE = 24
_SMALL_BYTES = 4 * 2**20


async def inherit(
    store: Store, folder: Folder, now: Moment, new: NewBackup
) -> tuple[list[Part], Manifest | None]:
    """Returns the history to build on, and the backup before if all its files still serve."""
    for taken in reversed(folder.backups()):
        try:
            before = folder.manifest(taken)
        except Unusable as damage:
            output.warning(f"{damage} That backup cannot be restored.")
            continue
        if before.store_format != store.format:
            break
        bad = _damaged(folder, before, taken.path.stat().st_mtime_ns, new.number)
        history, held = [], dict[tuple[str, Position], bool]()
        for part in before.history:
            if part.file in bad:
                break
            history.append(part)
        # A restore, a repair or a failover may have set a log back, and it may have grown again.
        while not await _store_has(store, now, positions(history), held):
            history.pop()
        return history, before if history == before.history and not bad else None
    return [], None


def inherit_asleep(now: Moment, before: Manifest | None) -> tuple[list[Part], list[int]]:
    """Returns the files of sleeping games to build on, and the steps that they go up to.

    It starts afresh once most of their copies are of games that have woken.
    """
    if not before or before.epoch != meta.epoch_of(now.header.epochs):
        return [], []
    copies = sum(part.tally[games.COPIES] for part in before.asleep)
    is_set_back = any(one.slept < before.slept[one.partition] for one in now.snapshots)
    if is_set_back or copies > 2 * sum(len(one.asleep) for one in now.snapshots):
        return [], []
    return before.asleep, before.slept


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


def _damaged(folder: Folder, before: Manifest, written_ns: int, number: int) -> set[str]:
    """Checks every file's size, but reads few, so that a backup's time does not grow with history.

    It reads those that have been touched, those that are about to be merged, and one more in turn.
    """
    parts, bad = [*before.history, *before.asleep], set()
    due = {one.file for one in (*_run_to_merge(before.history), *_run_to_merge(before.asleep))}
    for index, part in enumerate(parts):
        fault = folder.fault(part, reading=False)
        if not fault and (
            part.file in due
            or index == number % len(parts)
            or (folder.path / part.file).stat().st_mtime_ns > written_ns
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
