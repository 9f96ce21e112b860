"""Invitations in a backup, and back."""

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.features.invitations import history
from fivefold.features.invitations.history import PARTITION, SECRET
from fivefold.store.opening import Store
from fivefold.store.reads import read_hash
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import InvitationLog, InvitationState, Writer, flat
from fivefold_ops.backup.remains import Logs
from fivefold_ops.backup.side_logs import readable


async def read_checkpoints(store: Store) -> dict[bytes, bytes]:
    """Before the games' snapshots, so that a duel which they lack is started after a restore."""
    return await read_hash(store, PARTITION.checkpoints)


async def save(
    store: Store, logs: Logs, writer: Writer, end: int, checkpoints: dict[bytes, bytes]
) -> int:
    """Says how many there are."""
    count = 0
    async for page in logs.pages(PARTITION, end):
        writer.write(InvitationLog(flat(page)))
        count += sum(not entry.ending for entry in _readable(flat(page)))
    if end:
        secret = await store.connection.one(SECRET, "GET", SECRET)
        writer.write(InvitationState(secret or b"", checkpoints))
    return count


async def restore(store: Store, record: InvitationLog | InvitationState) -> int:
    """Says how many the record began."""
    if isinstance(record, InvitationState):
        if record.secret:
            await store.connection.one(SECRET, "SET", SECRET, record.secret)
        await target.put_fields(store, {PARTITION.checkpoints: record.checkpoints})
        return 0
    entries, writes = _readable(record.entries), Writes()
    events: dict[str, list[tuple[int, bytes]]] = {}
    for entry in entries:
        state = entry.state
        event = (len(state.history), streams.encode(state.history[-1]))
        events.setdefault(PARTITION.stream(state.id), []).append(event)
        history.record(state, writes)
    await target.put_streams(store, {PARTITION.log: record.entries})
    await target.put_logged(store, events)
    await target.put_writes(store, writes)
    return sum(not entry.ending for entry in entries)


def _readable(flat_entries: list[bytes]) -> list[history.LogEntry]:
    return list(readable(flat_entries[1::2], history.decode_log_entry))
