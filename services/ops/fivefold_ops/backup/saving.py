"""Backs up a store while play goes on. The order in which it reads the parts matters."""

from contextlib import closing
from typing import IO

from fivefold import times
from fivefold.features.games import snapshot
from fivefold.migrations import anchors as old_anchors
from fivefold.migrations import links as old_links
from fivefold.store import meta
from fivefold.store.opening import Store
from fivefold_ops.backup import deliveries, file_format, games, histories, operators, players
from fivefold_ops.backup.amounts import Saved
from fivefold_ops.backup.remains import Logs
from fivefold_ops.io.output import Advance


async def save(store: Store, logs: Logs, file: IO[bytes], name: str, progress: Advance) -> Saved:
    await old_anchors.checked(store)
    now = store.clock.now()
    outboxes = await deliveries.read_outboxes(store)
    positions = await histories.read_positions(store)
    acted, roster = await operators.read_position(store)
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    saved = Saved(name, times.to_text(now), lacks=logs.lacks)
    # Before the log, since a link is deleted after it has become an invitation.
    links = await old_links.for_backup(store)
    await histories.extend_positions(store, positions)
    # Whichever version of Fivefold can open the store can restore its backup.
    settings = await meta.read(store.connection)
    version = settings.format if settings else store.format
    with closing(file_format.Writer(file, version, logs.fit)) as writer:
        header = file_format.Header(
            store_format=store.format,
            store=store.id,
            partitions=store.partitions,
            time_zone=store.time_zone,
            at=now,
            epochs=store.epochs,
            links=links,
        )
        writer.write(header)
        await games.save(store, logs, writer, snapshots, saved, progress)
        saved.plain = await histories.save(store, logs, writer, positions) + old_links.count(links)
        await operators.save(store, writer, acted, roster)
        for outbox in outboxes:
            writer.write(outbox)
        # After the games, so that everyone who has played is there.
        saved.accounts = await players.save(store, writer)
        writer.seal()
    return saved
