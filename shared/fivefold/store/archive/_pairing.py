"""A store and its archive name each other, and each knows how far the archive has come."""

import secrets
from typing import NamedTuple

from fivefold.runtime.tasks import all_of
from fivefold.store import keys
from fivefold.store.archive._connection import Connection
from fivefold.store.archive._errors import SALVAGE, Ahead, WrongArchive
from fivefold.store.connection import Connection as Redis
from fivefold.store.meta import ARCHIVE, FORMAT

RESTORING = -1
"""The epoch of an archive that a restore is filling."""

_RESTORE = "or restore a backup into a new store and an empty archive"


class Owner(NamedTuple):
    store: str
    epoch: int
    """That of its latest restore, so that a copy cannot pass for the original."""
    partitions: int


class Expected(NamedTuple):
    """What Redis says of its archive."""

    archive: str | None
    progress: dict[str, int]
    slept: dict[str, int]
    """The latest step that has put anything to sleep, for each partition that has had one."""
    is_older: bool
    """The store has an older format, so that older processes may still be using both."""


async def read_expected(redis: Redis, owner: Owner) -> Expected:
    archive, stored_format = await redis.one(keys.META, "HMGET", keys.META, ARCHIVE, "format")
    is_older = int(stored_format or FORMAT) < FORMAT
    if not archive:
        return Expected(None, {}, {}, is_older)
    tags = keys.partition_tags(owner.partitions)
    found = dict(zip(tags, await all_of(_archived(redis, tag) for tag in tags), strict=True))
    progress = {tag: one.log for tag, one in found.items()}
    slept = {tag: one.slept for tag, one in found.items() if one.slept}
    return Expected(archive.decode(), progress, slept, is_older)


def check_none_is_needed(expected: Expected, what: str) -> None:
    if expected.archive:
        raise WrongArchive(
            f"A part of this store's history is in its archive, but {what}. Name the file or"
            f" the PostgreSQL database that it was archived to with --archive-url, {_RESTORE}."
            f" {SALVAGE}"
        )


async def check(
    connection: Connection,
    redis: Redis,
    owner: Owner,
    expected: Expected,
    where: str,
    *,
    may_be_ahead: bool = False,
) -> str | None:
    """The archive's id, if it has one yet. `expected` must have been read before this."""
    found = await connection.fetch("SELECT archive, store, epoch FROM identity")
    if not found:
        check_none_is_needed(expected, f"{where} is empty")
        return None
    [(archive, store, epoch)] = found
    if (store, epoch) != owner[:2] or expected.archive not in (None, archive):
        whose = "another store" if store != owner.store else "another copy of this store"
        raise WrongArchive(
            f"The archive {where} belongs to {whose}. Give this store's own with --archive-url,"
            f" {_RESTORE}."
        )
    progress: dict[str, int] = dict(await connection.fetch("SELECT log, number FROM progress"))
    for log, number in expected.progress.items():
        if progress.get(log, 0) < number:
            raise WrongArchive(
                f"The archive {where} is behind its store: it has {progress.get(log, 0):,} entries"
                f" of the log {log}, but {number:,} were moved to it. Put its latest copy back,"
                f" {_RESTORE}. {SALVAGE}"
            )
    if expected.slept:
        rows = await connection.fetch("SELECT log, number FROM sleep_progress")
        slept: dict[str, int] = dict(rows)
        if any(slept.get(log, 0) < number for log, number in expected.slept.items()):
            raise WrongArchive(
                f"The archive {where} is behind its store: it lacks games that were put to sleep"
                f" in it. Put its latest copy back, {_RESTORE}. {SALVAGE}"
            )
    for log, number in progress.items():
        is_new = number > expected.progress.get(log, 0) and not may_be_ahead
        if is_new and not await _store_has(connection, redis, log, number):
            raise Ahead(
                f"The archive {where} is ahead of its store, which has lost or replaced entry"
                f" {number:,} of the log {log}. Put the store's latest copy back, {_RESTORE}."
                " If no such copy exists or runs anywhere, copy the archive, and then"
                " `fivefold repair --accept-loss` deletes from it what the store has lost."
            )
    return str(archive)


async def claim(connection: Connection, owner: Owner) -> None:
    identity = (secrets.token_hex(8), owner.store, owner.epoch)
    statement = "INSERT INTO identity VALUES (1, ?, ?, ?) ON CONFLICT DO NOTHING"
    await connection.transact([(statement, [identity])])


async def _store_has(connection: Connection, redis: Redis, log: str, number: int) -> bool:
    """Entries are copied before they are trimmed, so the archive may rightly be a step ahead."""
    statement = "SELECT entry FROM logs WHERE log = ? AND number = ?"
    copied = [entry for (entry,) in await connection.fetch(statement, (log, number))]
    key, entry_id = keys.tagged(log, "log"), f"0-{number}"
    stored = [fields[1] for _, fields in await redis.one(key, "XRANGE", key, entry_id, entry_id)]
    return (stored == copied != []) or (await _archived(redis, log)).log >= number


class _Moved(NamedTuple):
    log: int
    slept: int


async def _archived(redis: Redis, tag: str) -> _Moved:
    key = keys.archived(keys.tagged(tag, "log"))
    found = await redis.one(key, "HMGET", key, *_Moved._fields)
    return _Moved(*(int(number or 0) for number in found))
