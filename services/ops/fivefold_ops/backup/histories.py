"""The partitions that have names, and the features' source keys, in a backup and back.

Only a log and the checkpoints beside it are saved. All else follows from the log.
"""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from fivefold import declared, features
from fivefold.engine import archiver, streams
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Plain
from fivefold.engine.subscription import UnknownEntry
from fivefold.features.declaration import History
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Checkpoints, SideLog, Source


async def sources(store: Store) -> AsyncIterator[Source]:
    for key in source_keys():
        if await store.connection.one(key, "TYPE", key) == b"hash":
            async for pairs in store.connection.pages(key, ("HSCAN", key), ("COUNT", 1000)):
                yield Source(key, fields_in(pairs))
        elif value := await store.connection.one(key, "GET", key):
            yield Source(key, value)


def source_keys() -> list[str]:
    return [key for feature in features.declared() for key in feature.keys.source]


async def restore(store: Store, chunk: SideLog | Checkpoints | Source) -> Counter[str]:
    """Restores a chunk, and returns the numbers of plain aggregates that begin in it."""
    if isinstance(chunk, Source):
        if isinstance(chunk.value, bytes):
            await store.connection.one(chunk.key, "SET", chunk.key, chunk.value)
        else:
            await target.put_fields(store, {chunk.key: chunk.value})
        return Counter()
    histories = declared.named_histories()
    [partition] = [one for one in histories if one.tag == chunk.partition_tag]
    if isinstance(chunk, Checkpoints):
        await target.put_fields(store, {partition.checkpoints: chunk.checkpoints})
        return Counter()
    history = histories[partition]
    await target.put_streams(store, {partition.log: chunk.entries})
    entries = list(_readable(history, chunk))
    if history.plain:
        await _restore_plain(store, history.plain, entries)
    elif history.restore:
        await target.put_writes(store, await history.restore(store, entries))
    await archive_log(store, partition)
    return _begun(history, entries)


async def archive_log(store: Store, partition: Partition) -> None:
    kind = declared.histories(store)[partition].entries
    # What follows an unknown entry stays in Redis, and the rebuild warns of it.
    with suppress(UnknownEntry):
        while store.archive.is_on and await archiver.step(store, partition, kind, None, None):
            pass


async def _restore_plain(store: Store, plain: Plain[Any, Any], entries: list[Any]) -> None:
    events, writes = defaultdict[str, list[tuple[int, bytes]]](list), Writes()
    for name, version, event in map(plain.logged, entries):
        events[name].append((version, streams.encode(event)))
    before = await plain.read_many(store, events, confirmed=False)
    await target.put_logged(store, {plain.partition.stream(one): events[one] for one in events})
    for name, state in (await plain.read_many(store, events, confirmed=False)).items():
        if not isinstance(state, Exception) and not isinstance(before[name], Exception):
            writes.update(plain.keys_of(before[name]), plain.keys_of(state))
    await target.put_writes(store, writes)


def count_begun(history: History, chunk: SideLog) -> Counter[str]:
    """Counts the plain aggregates that begin in the chunk."""
    return _begun(history, _readable(history, chunk))


def _begun(history: History, entries: Iterable[Any]) -> Counter[str]:
    if not (plain := history.plain):
        return Counter()
    return Counter(plain.partition.name for one in entries if plain.logged(one).version == 1)


def _readable(history: History, chunk: SideLog) -> Iterator[Any]:
    """Skips damaged entries. They are copied as they are, for `fivefold audit` to report."""
    for content in chunk.entries[1::2]:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield history.entries.decode(content)
