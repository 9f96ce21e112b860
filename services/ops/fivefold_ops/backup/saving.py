"""Reads a store as chunks: what is in Redis, the pages of its logs, and its sleeping games.

A single file has them all. A folder keeps them apart, so that its backups can share the last two.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import closing
from typing import IO, NamedTuple

from fivefold import declared, times
from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.features.moderation import record
from fivefold.migrations import links as old_links
from fivefold.store import identity
from fivefold.store.opening import Store
from fivefold_ops.backup import file_format, games, histories, moment, players
from fivefold_ops.backup.amounts import Saved, Tally
from fivefold_ops.backup.file_format import Actions, Chunk, flat
from fivefold_ops.backup.moment import Moment
from fivefold_ops.backup.remains import Logs
from fivefold_ops.io.output import Advance


class Page(NamedTuple):
    """A page of a log with the games that it ends, or a page of sleeping games."""

    ends: dict[str, Entry]
    """A log's last entry in it, under that log's key."""
    chunks: list[Chunk]
    tally: Tally


async def save(store: Store, logs: Logs, file: IO[bytes], name: str, progress: Advance) -> Saved:
    now, tally = await moment.read(store), Tally()
    if logs.lacks:
        now = now._replace(snapshots=[one._replace(asleep={}) for one in now.snapshots])
    with closing(file_format.Writer(file, now.version, logs.fit)) as writer:
        async for chunk in in_redis(store, now, tally):
            writer.write(chunk)
        for some in (pages(store, logs, now, {}, progress), asleep(store, now, ())):
            async for page in some:
                tally.add(page.tally)
                for chunk in page.chunks:
                    writer.write(chunk)
        async for chunk in left_out(store, logs, now, tally):
            writer.write(chunk)
        await identity.check(store)
        writer.seal()
    return Saved.of(name, times.to_text(now.header.at), tally, logs.lacks)


async def in_redis(store: Store, now: Moment, tally: Tally) -> AsyncIterator[Chunk]:
    """Yields all that may change later. No other chunk has a name or an address."""
    tally.add(Tally(old_links.count(now.header.links)))
    yield now.header
    for one in now.snapshots:
        tally.add(games.count_asleep(one))
        async for chunk in games.in_redis(store, one, tally):
            yield chunk
    for chunk in now.chunks:
        yield chunk
    # After the moment, so that whatever the logs name is there.
    async for chunk in histories.sources(store):
        yield chunk
    async for chunk in players.read(store):
        yield chunk
    tally["accounts"] = await players.count(store)


async def pages(
    store: Store, logs: Logs, now: Moment, after: Mapping[str, int], progress: Advance
) -> AsyncIterator[Page]:
    """Yields the pages that follow a position in each log.

    Positions are those of Redis, so the order in which the archive took its rows does not matter.
    """
    done, total = 0, sum(end - after.get(log, 0) for log, end in now.ends.items())
    for partition, history in declared.histories(store).items():
        log = partition.log
        last = after.get(log, 0)
        async for entries in logs.pages(partition, last, now.ends[log]):
            tally, chunks = Tally(), list[Chunk]()
            if partition.number is None:
                chunks.append(chunk := file_format.SideLog(partition.tag, flat(entries)))
                tally.counts = histories.count_begun(history, chunk)
            else:
                chunks += await games.ended_in(store, partition.number, last, entries, tally)
                chunks.append(file_format.LogPage(partition.number, flat(entries)))
            yield Page({log: entries[-1]}, chunks, tally)
            last, done = streams.number_of(entries[-1][0]), done + len(entries)
            progress(done, total)
    log = record.LOG.stream
    async for entries in streams.walk(store, log, after.get(log, 0), now.ends[log]):
        yield Page({log: entries[-1]}, [Actions(flat(entries))], Tally())


async def asleep(store: Store, now: Moment, after: Sequence[int]) -> AsyncIterator[Page]:
    """Yields the games that have fallen asleep since a step in each partition, or else all."""
    for one in now.snapshots:
        async for chunk, tally in games.asleep(store, one, after[one.partition] if after else 0):
            yield Page({}, [chunk], tally)


async def left_out(store: Store, logs: Logs, now: Moment, tally: Tally) -> AsyncIterator[Chunk]:
    """Yields what only damage has kept out of the other chunks, which `tally` must count."""
    for one in () if logs.lacks else now.snapshots:
        async for chunk in games.left_out(store, one, tally):
            yield chunk
