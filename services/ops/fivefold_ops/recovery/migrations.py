"""What the upgrade from format 1 to format 2 does, in order."""

from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.invitations import format_1
from fivefold.players.reindex import reindex
from fivefold.runtime.tasks import all_of
from fivefold.store import keys, upgrade
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store

_LINKS_AT_ONCE = 200


async def adopt_links(store: Store) -> None:
    if not (links := sorted(await format_1.ids_left(store))):
        return
    from fivefold_game.service import sending_with_stand_in

    async with sending_with_stand_in(store) as sender:
        for start in range(0, len(links), _LINKS_AT_ONCE):
            some = links[start : start + _LINKS_AT_ONCE]
            try:
                await all_of(format_1.adopt(store, sender, link) for link in some)
            except Refusal as refusal:
                raise StoreDown(f"Cannot take over an invitation link: {refusal}") from None


MIGRATIONS: tuple[upgrade.Migration, ...] = (reindex, adopt_links)


async def upgrade_owned(store: Store) -> None:
    """For a store that this process has just started, so that nothing else is on it."""
    if store.format < FORMAT:
        await upgrade.upgrade(store, MIGRATIONS)


async def upgrade_when_alone(store: Store) -> None:
    with suppress(StoreError):
        # Older processes ignore the index, and new ones need it for search and look-alike names.
        if store.format < FORMAT and await upgrade.take_turn(store, keys.REINDEX_TURN):
            await reindex(store)
    await upgrade.when_alone(store, MIGRATIONS)
