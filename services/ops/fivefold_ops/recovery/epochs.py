"""Begins a new epoch of a store whose history has been set back."""

import msgspec

from fivefold.features.games import history
from fivefold.store import keys
from fivefold.store.meta import EPOCHS, Epoch, epoch_of
from fivefold.store.opening import Store


async def begin_epoch(store: Store, backup_at: int | None = None) -> None:
    """Notes where the logs end now, since what follows is not what followed before."""
    ends = await history.log_ends(store)
    await store.clock.set()
    began = max(store.clock.store_now(), epoch_of(store.epochs) + 1, (backup_at or 0) + 1)
    store.epochs += (Epoch(began, backup_at or began, ends),)
    await store.connection.one(
        keys.META, "HSET", keys.META, EPOCHS, msgspec.json.encode(store.epochs)
    )
