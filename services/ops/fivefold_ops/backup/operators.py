"""The operators and their record in a backup, and back."""

from collections.abc import Iterable

from fivefold.api.operators import Action
from fivefold.engine.commit import Writes
from fivefold.features.moderation import keys, record, standings
from fivefold.store.opening import Store
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Actions, Chunk, Operators, unflat


async def read_position(store: Store) -> tuple[int, Operators]:
    """Returns the end of the operators' record, and the operators as they were then.

    Call it before the games' snapshots, so that the file has every game that an action names.
    """
    while True:
        end = await record.end(store)
        fields = [await store.connection.read_hash(key) for key in (keys.OPERATORS, keys.UNRATING)]
        if end == await record.end(store):
            return end, Operators(*fields)


def actions_in(chunks: Iterable[Chunk]) -> list[Action]:
    pages = (unflat(one.entries) for one in chunks if isinstance(one, Actions))
    return [record.view(*numbered) for page in pages for numbered in record.readable(page)]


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
