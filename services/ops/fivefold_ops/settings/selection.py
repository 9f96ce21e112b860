"""Which games and players an operator means."""

import re

from msgspec import Struct

from fivefold import ids
from fivefold.features.games import history, snapshot
from fivefold.features.games.events import Ending
from fivefold.features.games.history import LogEntry
from fivefold.features.moderation import game_search, lookup
from fivefold.features.players.account import Account
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings.store_options import Options

# An address from the browser or the API will do for a game's id.
_GAME_IN_ADDRESS = re.compile(r"/([0-9a-v]{20})\b")


class Selection(Struct, frozen=True):
    games: frozenset[str] = frozenset()
    player: str = ""
    since: int | None = None
    until: int | None = None

    @property
    def everything(self) -> bool:
        return self == Selection()

    def partitions(self, store: Store) -> list[int]:
        return sorted(set(map(ids.partition_of, self.games)) or range(store.partitions))

    def concerns(self, entry: LogEntry) -> bool:
        return (not self.games or entry.game in self.games) and (
            not self.player or self.player in entry.players
        )

    def is_in_time(self, last: LogEntry) -> bool:
        """A game belongs to the moment when it ended; an open one to all since it began."""
        if not isinstance(last.event, Ending):
            return self.until is None or last.opened_at < self.until
        at = last.event.at
        return (self.since is None or at >= self.since) and (self.until is None or at < self.until)


async def select(store: Store, given: Options) -> Selection:
    since, until, player = given["since"], given["until"], given["player"]
    if since is not None and until is not None and since >= until:
        raise CannotRun("--until must be later than --since; it is the first moment left out.")
    games = frozenset([await find_game(store, game) for game in given["game"]])
    found = "" if player is None else (await find_player(store, player)).id
    return Selection(games, found, since, until)


async def find_game(store: Store, typed: str) -> str:
    game = lookup.cleaned(typed)
    game = match[1] if (match := _GAME_IN_ADDRESS.search(game)) else game
    if store.holds(game) and (await history.game_exists(store, game) or await _listed(store, game)):
        return game
    if ids.is_imported(game) and await game_search.imported_summary(store, game):
        raise CannotRun(f"{game} is an imported result, so it has no moves.")
    raise CannotRun(f"There is no game {typed.strip()!r}. Check the id.")


async def find_player(store: Store, typed: str) -> Account:
    account, others = await lookup.find_player(store, typed)
    if others:
        meant, otherwise = lookup.listing([account]), lookup.listing(others)
        output.warning(f"{typed.strip()!r} is {meant}. Spelled otherwise: {otherwise}.")
    return account


async def _listed(store: Store, game: str) -> bool:
    """A game that the log lists has been removed, which is not the same as a wrong id."""
    now = await snapshot.take_snapshot(store, ids.partition_of(game))
    async for _, entry in snapshot.walk_entries(store, now.partition, 0, now.end, lambda *_: None):
        if entry.game == game:
            return True
    return False
