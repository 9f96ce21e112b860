"""Format 3 gave the archive new columns for voids, and an index of cards."""

from collections.abc import AsyncIterator
from contextlib import suppress

from fivefold.features.moderation import archived
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store


async def upgrade(store: Store) -> AsyncIterator[int]:
    # One that cannot be used now stops no upgrade: the services do both once it is back.
    with suppress(ArchiveDown):
        await store.archive.upgrade()
        yield await archived.catch_up(store)
