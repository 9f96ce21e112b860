"""Which player a file of results means."""

from collections.abc import Iterable
from contextlib import suppress

from fivefold import ids
from fivefold.features.imports.identities import LEFT_OUT, Identities, Kind
from fivefold.features.players import accounts, spelling
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import cells
from fivefold_ops.importing.report import OVERTAKEN

PLAYERS_BY = ("id", "name")

_NAMES: tuple[Kind, ...] = ("twin", "name", "namesake")
_UNKNOWN = "is nobody's id or name; run `fivefold import players` first"
_SKIPPED = (
    "was left out by `fivefold import players`; import them, or give the id that they have here"
)
_AMBIGUOUS = "is one player's id and another's name; give --players-by id or name"


class Roster:
    """A name means whoever had it when it was first imported, whatever they are called now."""

    def __init__(self, store: Store, identities: Identities, players_by: str | None) -> None:
        self.erased: set[str] = set()
        self._store, self._identities, self._players_by = store, identities, players_by
        self._meant: dict[str, set[str]] = {"": set()}
        self._namesakes: dict[bytes, str] = {}

    async def look_up(self, typed: Iterable[str]) -> None:
        if not (new := list(set(typed) - self._meant.keys())):
            return
        found = await all_of(map(self._candidates, new))
        known = await accounts.get_many(self._store, (one for some in found for one in some))
        self.erased |= {one.id for one in known.values() if one.erased}
        for text, some in zip(new, found, strict=True):
            # An import of players that was cut short leaves identities with no account.
            self._meant[text] = {one if one in known else LEFT_OUT for one in some}

    def player_named(self, typed: str) -> str:
        """Returns the id of a player who has been looked up. Its `ValueError` says why not."""
        if len(meant := self._meant[typed]) != 1:
            raise ValueError(_AMBIGUOUS if meant else _UNKNOWN)
        if (player := next(iter(meant))) == LEFT_OUT:
            raise ValueError(_SKIPPED)
        return player

    async def remember(self) -> None:
        if self._namesakes and not await self._identities.write(self._namesakes):
            raise CannotRun(OVERTAKEN)

    async def _candidates(self, typed: str) -> set[str]:
        by_id = None if self._players_by == "name" else await self._by_id(typed)
        by_name = None if self._players_by == "id" else await self._by_name(typed)
        return {one for one in (by_id, by_name) if one}

    async def _by_id(self, typed: str) -> str | None:
        """Takes the old site's id, or else this one's."""
        with suppress(ValueError):
            key = self._identities.key("id", cells.old_id(typed))
            if found := await self._identities.read([key]):
                return found[key]
        account = await accounts.get(self._store, typed.lower())
        return account.id if account and not ids.is_bot(account.id) else None

    async def _by_name(self, typed: str) -> str | None:
        keys = [self._identities.key(kind, typed) for kind in _NAMES]
        if found := await self._identities.read(keys):
            return next(iter(found.values()))
        if "@" in spelling.fold(typed):
            return None
        account = await accounts.by_login(self._store, typed)
        if not account or ids.is_bot(account.id):
            return None
        self._namesakes[keys[-1]] = account.id
        return account.id
