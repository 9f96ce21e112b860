"""Which games and players an operator means."""

import re
import unicodedata

from msgspec import Struct

from fivefold import ids, times
from fivefold.games import history, snapshot
from fivefold.games.events import Ending
from fivefold.games.history import LogEntry
from fivefold.players import accounts, search
from fivefold.players.accounts import Account
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings.store_options import Options

# An address from the browser or the API will do for a game's id.
_GAME_IN_ADDRESS = re.compile(r"/([0-9a-v]{20})\b")
_SUGGESTIONS = 10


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
    game = _cleaned(typed)
    game = match[1] if (match := _GAME_IN_ADDRESS.search(game)) else game
    if store.holds(game) and (await history.game_exists(store, game) or await _listed(store, game)):
        return game
    raise CannotRun(f"There is no game {typed.strip()!r}. Check the id.")


async def find_player(store: Store, typed: str) -> Account:
    """The one player who is meant. A name that fits several, or only in part, lists them."""
    if account := await accounts.get(store, _cleaned(typed)):
        return account
    login, shown = typed.encode(errors="replace").decode(), repr(typed.strip())
    namesakes = await accounts.spelled_like(store, login)
    if account := await accounts.by_login(store, login):
        if others := [other for other in namesakes if other.id != account.id]:
            output.warning(
                f"{shown} is {_listing([account])}. Spelled otherwise: {_listing(others)}."
            )
        return account
    found = namesakes or await search.guests_named(store, _cleaned(login))
    if len(found) == 1:
        return found[0]
    if found:
        raise CannotRun(f"{shown} fits {len(found)} players: {_listing(found)}. Give an id.")
    similar: list[Account] = []
    if login.strip():
        similar, _ = await search.search(store, login, b"", _SUGGESTIONS, with_hidden=True)
    hint = f" Similar names: {_listing(similar)}." if similar else ""
    raise CannotRun(f"There is no player {shown}. Give an id, a name or an e-mail address.{hint}")


def moment(text: str) -> int:
    try:
        return times.from_text(unicodedata.normalize("NFKC", text).upper().replace(" UTC", "Z"))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is no time; write one such as 2026-12-24 or 2026-12-24T18:30:00+02:00"
        ) from None


async def _listed(store: Store, game: str) -> bool:
    """A game that the log lists has been removed, which is not the same as a wrong id."""
    now = await snapshot.take_snapshot(store, ids.partition_of(game))
    async for _, entry in snapshot.walk_entries(store, now.partition, 0, now.end, lambda *_: None):
        if entry.game == game:
            return True
    return False


def _listing(found: list[Account]) -> str:
    return ", ".join(
        f"{account.name} ({account.id}, joined {times.to_text(account.created_at)[:10]})"
        for account in sorted(found, key=lambda account: account.created_at)
    )


def _cleaned(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().strip("\"'\ufeff").lower()
