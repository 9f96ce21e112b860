"""The partitions that have names, and the features' source keys, in a backup and back.

Only a log and the checkpoints beside it are saved. All else follows from the log.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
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
from fivefold.store import reads
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Checkpoints, SideLog, Source, Writer, flat
from fivefold_ops.backup.remains import Logs

Positions = dict[Partition, tuple[int, dict[bytes, bytes]]]
"""The end of each log, and the checkpoints beside it."""


async def read_positions(store: Store) -> Positions:
    """Call it before the operators' record and the games are read, which follow from these logs.

    A reaction then starts again, after a restore, any game that the file lacks.
    """
    found = {}
    for partition in declared.named_histories():
        requests = [(reads.LAST_ID, partition.log), ("HGETALL", partition.checkpoints)]
        last, pairs = await reads.read_atomically(store, requests)
        found[partition] = streams.number_of(last), fields_in(pairs)
    return found


async def extend_positions(store: Store, positions: Positions) -> None:
    """Reads the ends again of the logs that are saved as of after the games. Checkpoints stay."""
    for partition, history in declared.named_histories().items():
        if history.read_after_games:
            positions[partition] = await streams.end(store, partition.log), positions[partition][1]


async def save(store: Store, logs: Logs, writer: Writer, positions: Positions) -> Counter[str]:
    """Saves the logs and the source keys, and returns the numbers of plain aggregates."""
    counts = Counter[str]()
    for partition, history in declared.named_histories().items():
        end, checkpoints = positions[partition]
        async for page in logs.pages(partition, end):
            writer.write(chunk := SideLog(partition.tag, flat(page)))
            counts += _begun(history, _readable(history, chunk))
        if checkpoints:
            writer.write(Checkpoints(partition.tag, checkpoints))
    # After the logs, so that whatever their entries name is there.
    for key in source_keys():
        if await store.connection.one(key, "TYPE", key) == b"hash":
            async for pairs in store.connection.pages(key, ("HSCAN", key), ("COUNT", 1000)):
                writer.write(Source(key, fields_in(pairs)))
        elif value := await store.connection.one(key, "GET", key):
            writer.write(Source(key, value))
    return counts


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


def _begun(history: History, entries: Iterable[Any]) -> Counter[str]:
    if not (plain := history.plain):
        return Counter()
    return Counter(plain.partition.name for one in entries if plain.logged(one).version == 1)


def _readable(history: History, chunk: SideLog) -> Iterator[Any]:
    """Skips damaged entries. They are copied as they are, for `fivefold audit` to report."""
    for content in chunk.entries[1::2]:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield history.entries.decode(content)
