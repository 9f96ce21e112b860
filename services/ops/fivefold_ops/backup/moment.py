"""The moment that a backup is of. Play goes on, so the order in which it is read matters."""

from contextlib import suppress
from typing import NamedTuple

from fivefold import declared
from fivefold.engine import streams
from fivefold.engine.partition import Partition
from fivefold.features.games import keys as game_keys
from fivefold.features.games import snapshot
from fivefold.features.games.snapshot import Snapshot
from fivefold.features.imports import identities
from fivefold.features.moderation import record
from fivefold.migrations import anchors as old_anchors
from fivefold.migrations import links as old_links
from fivefold.store import meta, reads
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import deliveries, operators
from fivefold_ops.backup.file_format import Checkpoints, Chunk, Header


class Moment(NamedTuple):
    header: Header
    version: int
    """The files' format. Whichever Fivefold can open the store can restore its backup."""
    ends: dict[str, int]
    """Where each log ends, by its key."""
    snapshots: list[Snapshot]
    chunks: list[Chunk]
    """What had to be read together with those ends."""


async def read(store: Store) -> Moment:
    await old_anchors.checked(store)
    if store.format == meta.FORMAT:
        # A store that takes no writes must still be backed up.
        with suppress(StoreError):
            await identities.fix_secret(store)
    now, ends = store.clock.now(), dict[str, int]()
    chunks: list[Chunk] = [*await deliveries.read_outboxes(store)]
    # Before the games, so that after a restore a reaction starts any game that the backup lacks.
    for partition in declared.named_histories():
        ends[partition.log], checkpoints = await _end_and_checkpoints(store, partition)
        chunks += [Checkpoints(partition.tag, checkpoints)] if checkpoints else []
    ends[record.LOG.stream], roster = await operators.read_position(store)
    chunks += [roster] if ends[record.LOG.stream] else []
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    ends |= {game_keys.PARTITIONS[one.partition].log: one.end for one in snapshots}
    # Before the log, since a link is deleted after it has become an invitation.
    links = await old_links.for_backup(store)
    for partition, history in declared.named_histories().items():
        if history.read_after_games:
            ends[partition.log] = await streams.end(store, partition.log)
    settings = await meta.read(store.connection)
    header = Header(
        store_format=store.format,
        store=store.id,
        partitions=store.partitions,
        time_zone=store.time_zone,
        at=now,
        epochs=store.epochs,
        links=links,
    )
    return Moment(header, settings.format if settings else store.format, ends, snapshots, chunks)


async def _end_and_checkpoints(
    store: Store, partition: Partition
) -> tuple[int, dict[bytes, bytes]]:
    requests = [(reads.LAST_ID, partition.log), ("HGETALL", partition.checkpoints)]
    last, pairs = await reads.read_atomically(store, requests)
    return streams.number_of(last), fields_in(pairs)
