"""The pause that follows a restore, so that a trial reaches no real receiver or player."""

from fivefold.features.deliveries import outbox
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.store.opening import Store

NOTICE = (
    "no webhook or reminder is sent since the restore: if this is the real site, run"
    " `fivefold webhook resume`"
)


async def begin(store: Store) -> None:
    await store.connection.one(outbox.PAUSED, "SET", outbox.PAUSED, 1, confirmed=True)


async def is_on(store: Store) -> bool:
    return bool(await store.connection.one(outbox.PAUSED, "EXISTS", outbox.PAUSED))


async def resume(store: Store, act: Act) -> bool:
    """Ends the pause, and returns False if there was none."""
    if not await is_on(store):
        return False
    await record.note(store, act, "resume_deliveries")
    await store.connection.one(outbox.PAUSED, "DEL", outbox.PAUSED, confirmed=True)
    return True
