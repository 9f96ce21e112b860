"""The operators and their record in a backup, and back."""

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.features.moderation import keys, record, standings
from fivefold.store.opening import Store
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Actions, Operators, Writer, flat, unflat


async def read_position(store: Store) -> tuple[int, Operators]:
    """Returns the end of the operators' record, and the operators as they were then.

    Call it before the games' snapshots, so that the file has every game that an action names.
    """
    while True:
        end = await record.end(store)
        fields = [await store.connection.read_hash(key) for key in (keys.OPERATORS, keys.UNRATING)]
        if end == await record.end(store):
            return end, Operators(*fields)


async def save(store: Store, writer: Writer, end: int, operators: Operators) -> None:
    async for page in streams.walk(store, record.LOG.stream, 0, end):
        writer.write(Actions(flat(page)))
    if end:
        writer.write(operators)


async def restore(store: Store, saved: Actions | Operators) -> None:
    if isinstance(saved, Operators):
        await target.put_fields(
            store, {keys.OPERATORS: saved.tokens, keys.UNRATING: saved.unrating}
        )
        return
    await target.put_streams(store, {record.LOG.stream: saved.entries})
    writes = Writes()
    for _, action in record.readable(unflat(saved.entries)):
        if action.correction:
            key, game, value = standings.field_of(action.target, action.correction.after)
            writes.fields[key, game] = value
        elif action.name:
            writes.fields[keys.TOURNAMENT_NAMES, action.target] = action.name.encode()
        elif action.type in ("close_month", "reopen_month"):
            writes.fields[keys.CLOSED_MONTHS, action.target] = b"1" if action.closing else b""
    await target.put_writes(store, writes)
