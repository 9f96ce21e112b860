"""Webhooks and outboxes in a backup, and back."""

from fivefold.engine.commit import Writes
from fivefold.features.deliveries import outbox, webhooks
from fivefold.features.moderation.keys import WEBHOOKS
from fivefold.features.players import accounts
from fivefold.store import reads
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Outbox


async def read_outboxes(store: Store) -> list[Outbox]:
    """Reads every outbox. Call it before the logs are read, so that no checkpoint is past them."""
    found, stored = [], await store.connection.read_hash(WEBHOOKS)
    for receiver, webhook in (stored | {outbox.MAIL.encode(): b""}).items():
        at = outbox.keys_of(receiver.decode())
        requests = [("HGETALL", at.checkpoints), ("XRANGE", at.queue, "-", "+")]
        requests += [("ZRANGE", key, "0", "-1") for key in (at.later, at.failed)]
        pairs, queued, later, failed = await reads.read_atomically(store, requests)
        waiting = [fields[1] for _, fields in queued] + later
        if webhook or waiting or failed:
            found.append(Outbox(receiver.decode(), webhook, fields_in(pairs), waiting, failed))
    return found


async def restore(store: Store, saved: Outbox) -> None:
    at, writes = outbox.keys_of(saved.receiver), Writes()
    await outbox.delete(store, saved.receiver)
    # These logs are not saved, and are numbered from 1 again.
    unsaved = [*webhooks.turn_logs(store), accounts.LOG] if saved.webhook else []
    starts = {log.name.encode(): b"0" for log in unsaved}
    await target.put_fields(store, {at.checkpoints: saved.checkpoints | starts})
    for key, some in ((at.later, saved.waiting), (at.failed, saved.failed)):
        writes.members |= {(key, one.decode()): rank for rank, one in enumerate(some)}
    await target.put_writes(store, writes)
    if saved.webhook:
        await target.put_fields(store, {WEBHOOKS: {saved.receiver: saved.webhook}})
