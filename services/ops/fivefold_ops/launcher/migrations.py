"""What the upgrade from format 1 to format 2 does, in order."""

from fivefold.players.reindex import reindex
from fivefold.store.upgrade import Migration

MIGRATIONS: tuple[Migration, ...] = (reindex,)
