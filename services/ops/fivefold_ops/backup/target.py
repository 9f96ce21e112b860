"""The writes of a restore. Until it has finished the store is marked, and no service opens it."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

import msgspec

from fivefold import declared, ids
from fivefold.engine import projections
from fivefold.engine.commit import Writes
from fivefold.engine.streams import number_of
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation import keys as operator_keys
from fivefold.features.players import accounts, scrubbing
from fivefold.features.players import keys as player_keys
from fivefold.migrations import older_processes
from fivefold.runtime.tasks import all_of
from fivefold.store import archive as archives
from fivefold.store import keys, leases, meta, reads, replicas, replies
from fivefold.store.archive import Archive, Owner
from fivefold.store.clock import Clock
from fivefold.store.connection import Request, Script
from fivefold.store.errors import StoreError
from fivefold.store.meta import ANCHORED, FORMAT, RESTORING, UPGRADING
from fivefold.store.opening import Store, StoreSettings, note_embedded_archive, open_connection
from fivefold_ops.backup.file_format import Header
from fivefold_ops.recovery.epochs import begin_epoch, write_with_ticket
from fivefold_ops.settings.store_options import OPERATOR_PATIENCE

_REFILL = Script(__file__, "refill")
_RESTART_SECONDS = 10
_STOP_SERVICES = "Stop the services, and run the restore again."


@asynccontextmanager
async def claim(settings: StoreSettings, header: Header) -> AsyncIterator[Store]:
    """Takes a store in which nobody has played, or what an unfinished restore has left."""
    async with open_connection(settings, OPERATOR_PATIENCE) as (connection, primaries):
        owner = Owner(header.store, 0, header.partitions)
        archive = Archive(
            settings.archive_of(await meta.read(connection)), connection, owner, OPERATOR_PATIENCE
        )
        store = Store(
            connection=connection,
            clock=Clock(connection),
            archive=archive,
            id=header.store,
            partitions=header.partitions,
            time_zone=header.time_zone,
            servers=primaries,
            epochs=header.epochs,
            restoring=True,
        )
        async with aclosing(archive):
            ticket = await _begin(store, settings)
            yield store
            await _finish(store, ticket, header.at)


async def _begin(store: Store, settings: StoreSettings) -> str:
    connection, partitions, time_zone = store.connection, store.partitions, store.time_zone
    await store.clock.set()
    unfinished, *shape = await connection.one(
        keys.META, "HMGET", keys.META, RESTORING, "partitions", "time_zone"
    )
    is_served = any([await leases.workers(store, service) for service in ("game", "ranking")])
    if not unfinished and await _is_used(store):
        raise StoreError(
            "The store has games or players, and a restore needs an empty one."
            " Name a new --data folder or an empty Redis."
        )
    if is_served and unfinished:
        raise StoreError(f"An earlier restore has not finished. {_STOP_SERVICES}")
    if is_served and shape != [b"%d" % partitions, time_zone.encode()]:
        raise StoreError(
            f"The backup has {partitions} partitions and the time zone {time_zone},"
            f" but services run here with others. {_STOP_SERVICES}"
        )
    if old := await older_processes.find(store):
        raise StoreError(f"An older Fivefold runs here ({', '.join(old)}). {_STOP_SERVICES}")
    await replicas.retire(connection)
    if store.archive.is_on:
        # It may have been killed just after it gave the archive its epoch.
        given = await connection.one(keys.META, "HGET", keys.META, meta.EPOCHS) or b"[]"
        epochs = msgspec.json.decode(given, type=tuple[meta.Epoch, ...])
        new = [epoch.began for epoch in epochs if epoch not in store.epochs]
        await store.archive.begin_restore(
            [archives.RESTORING, *new] if unfinished else [], declared.tables()
        )
    ticket = secrets.token_hex(8)
    await connection.one(keys.META, "HSET", keys.META, RESTORING, ticket)
    stale = ANCHORED, UPGRADING, meta.ARCHIVE, meta.BACKED_UP_AT, meta.BACKUP_FAILURE
    await connection.one(keys.META, "HDEL", keys.META, *stale)
    await delete(store, [keys.ANCHORS])
    await note_embedded_archive(connection, settings)
    if unfinished:
        await _wipe(store)
    # A site that nobody has played on may have operators. The backup's take their place.
    await delete(store, [scrubbing.SCRUBBED])
    await delete(store, (player_keys.ACTIONS, *operator_keys.ALL))
    await delete(store, (partition.checkpoints for partition in declared.named_histories()))
    fields = ("format", FORMAT, "id", store.id, "partitions", partitions, "time_zone", time_zone)
    await connection.one(keys.META, "HSET", keys.META, *fields)
    return ticket


async def _finish(store: Store, ticket: str, at: int) -> None:
    """`at` is when the backup was taken."""
    connection = store.connection
    logs = (partition.log for partition in declared.histories(store))
    for key in (player_keys.ACCOUNTS, *logs):
        await connection.one(key, "EXISTS", key, confirmed=True)
    await begin_epoch(store, at, ticket)
    if store.archive.is_on:
        await store.archive.end_restore(meta.last_restore(store.epochs))
    waiting = set(await leases.senders(store))
    await write_with_ticket(store, ticket, "HDEL", RESTORING)
    await _until_services_are_back(store, waiting)


async def _until_services_are_back(store: Store, before: set[str]) -> None:
    """Waits until each service has started again under a new name, so that the site works."""
    with suppress(TimeoutError, StoreError):
        async with asyncio.timeout(_RESTART_SECONDS):
            while len(set(await leases.senders(store)) - before) < len(before):
                await asyncio.sleep(0.05)
            if before:
                # A gateway takes this long to see the game workers' new leases.
                await asyncio.sleep(leases.HEARTBEAT_SECONDS)


async def put_streams(store: Store, streams: Mapping[str, list[bytes]]) -> None:
    """Appends to streams of one partition: an id and its entry in turn."""
    if streams:
        args: list[bytes | int] = []
        for entries in streams.values():
            args += (len(entries), *entries)
        await store.connection.run(_REFILL, list(streams), args)


async def put_logged(store: Store, events: Mapping[str, list[tuple[int, bytes]]]) -> None:
    """Appends events that a log names, by version. A damaged log may name one that cannot follow.

    That one is left out. It is still in the log, where `fivefold audit` finds it.
    """
    entries: dict[str, list[bytes]] = {stream: [] for stream in events}
    ends = (
        await reads.read_atomically(store, [(reads.LAST_ID, one) for one in events])
        if events
        else []
    )
    for (stream, logged), end in zip(events.items(), map(number_of, ends), strict=True):
        for version, event in logged:
            if version > end:
                entries[stream] += (b"0-%d" % version, event)
                end = version
    await put_streams(store, entries)


async def put_fields(store: Store, hashes: Mapping[str, Mapping[Any, bytes]]) -> None:
    """Sets fields in hashes of one slot."""
    requests: list[Request] = [
        ("HSET", key, *(word for pair in fields.items() for word in pair))
        for key, fields in hashes.items()
        if fields
    ]
    await store.connection.read(next(iter(hashes), ""), requests)


async def put_writes(store: Store, writes: Writes) -> None:
    """Writes their hash fields and sorted sets' members, which must be in one slot."""
    requests: list[Request] = [
        ("ZREM", key, member) if score is None else ("ZADD", key, score, member)
        for (key, member), score in writes.members.items()
    ]
    requests += [
        ("HSET", key, name, value) if value else ("HDEL", key, name)
        for (key, name), value in writes.fields.items()
    ]
    await store.connection.read(str(requests[0][1]) if requests else "", requests)


async def delete(store: Store, names: Iterable[str]) -> None:
    by_slot = defaultdict(list)
    for name in names:
        by_slot[keys.absent(name)].append(name)
    await all_of(store.connection.one(at, "UNLINK", *some) for at, some in by_slot.items())


async def _is_used(store: Store) -> bool:
    """Says whether the store has games or players. Bots appear by themselves, so do not count."""
    async for page in accounts.walk_stored(store):
        if not all(ids.is_bot(replies.text(player)) for player in page):
            return True
    logs = (
        store.connection.one(partition.log, "EXISTS", partition.log)
        for partition in game_keys.PARTITIONS
    )
    if any(await all_of(logs)):
        return True
    async for names in reads.walk_keys(store, game_keys.ANY_GAME):
        if names:
            return True
    return False


async def _wipe(store: Store) -> None:
    """Deletes all but the store's settings, and the projections, which are rebuilt later."""
    kept = {keys.tag_of(keys.META), keys.tag_of(projections.GENERATIONS)}
    async for names in reads.walk_keys(store, "fivefold:{*"):
        await delete(store, (name for name in names if keys.tag_of(name) not in kept))
