"""Begins a new epoch of a store whose history has been set back."""

import msgspec

from fivefold.features.games import history
from fivefold.store import keys
from fivefold.store.connection import Script
from fivefold.store.errors import StoreError
from fivefold.store.meta import EPOCHS, RESTORING, Epoch, epoch_of
from fivefold.store.opening import Store

_WRITE_WITH_TICKET = Script(__file__, "write_with_ticket")


async def begin_epoch(store: Store, backup_at: int | None = None, ticket: str = "") -> None:
    """Notes where the logs end now, since what follows is not what followed before."""
    ends = await history.log_ends(store)
    await store.clock.set()
    began = max(store.clock.store_now(), epoch_of(store.epochs) + 1, (backup_at or 0) + 1)
    store.epochs += (Epoch(began, backup_at or began, ends),)
    await write_with_ticket(store, ticket, "HSET", EPOCHS, msgspec.json.encode(store.epochs))


async def write_with_ticket(store: Store, ticket: str, command: str, *args: str | bytes) -> None:
    """Writes to the meta hash, so that a write which arrives late cannot spoil a later restore."""
    words = (RESTORING, ticket, command, *args)
    if not await store.connection.run(_WRITE_WITH_TICKET, [keys.META], words, confirmed=True):
        raise StoreError("Another restore has taken over the store.")
