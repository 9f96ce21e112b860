"""Finds games, the most recently begun first. The work for a page does not grow with history."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from fivefold import times
from fivefold.api.operators import GameEnding, GameStatus, GameSummary, SeatSummary
from fivefold.api.problems import invalid
from fivefold.api.views import OPEN, Page
from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.streams import Entries
from fivefold.features.games import history, lists
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import ChallengeDeclined, ChallengeExpired, Departure, way_out
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import view
from fivefold.features.games.state import Game, fold
from fivefold.features.imports import history as imports
from fivefold.features.moderation import standings
from fivefold.features.players import accounts
from fivefold.runtime.tasks import all_of, both
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_GAMES_PER_READ = 20
_MOST_LOOKED_AT = 400
_CURSOR = re.compile(r"([0-9]{13}:[0-9a-v]{20}(:private)?)?")
_NEVER = 10**13 - 1


class Search(NamedTuple):
    player: str = ""
    rules: str = ""
    status: GameStatus | None = None
    since: int | None = None
    until: int | None = None
    """These two go by when a game began. `until` is the first moment left out."""

    def bounds(self) -> tuple[str, str]:
        """The rows of a list between which its period lies."""
        if self.since is not None and self.until is not None and self.since >= self.until:
            raise invalid("until", "must be later than `since`; it is the first moment left out")
        until = min(max(_NEVER if self.until is None else self.until, 0), _NEVER)
        return lists.game_row(max(self.since or 0, 0), ""), lists.game_row(until, "")

    def fits(self, game: GameSummary) -> bool:
        has_void = game.voided or any(seat.disqualified for seat in game.seats)
        status = self.status in (None, game.status) or (self.status == "voided" and has_void)
        return game.status == "damaged" or (status and self.rules in ("", game.rules))


async def find(store: Store, search: Search, cursor: str, limit: int) -> Page[GameSummary]:
    """A page can be short, or empty, and still have a next."""
    since, until = search.bounds()
    if not _CURSOR.fullmatch(cursor):
        raise invalid("cursor", "is not one that a search gave")
    before = min(cursor or "~", until)
    if search.player:
        which: lists.GameFilter = "active" if search.status in OPEN else "all"
        count = _MOST_LOOKED_AT if search.rules or search.status else limit + 1
        rows = await lists.read_rows(store, search.player, which, before, count)
        has_more = len(rows) == count
    else:
        rows, has_more = await _begun_before(store, before)
    kept = [row for row in rows if row >= since]
    has_more &= len(kept) == len(rows)
    found: list[GameSummary] = []
    games = list(map(lists.game_of, kept))
    for some in batched(games, _GAMES_PER_READ):
        found += filter(search.fits, await summaries(store, some))
        if len(found) > limit:
            return Page(found[:limit], kept[games.index(found[limit - 1].id)])
    return Page(found, kept[-1] if has_more and kept else None)


async def walk(store: Store, search: Search, cursor: str = "") -> AsyncIterator[GameSummary]:
    while True:
        page = await find(store, search, cursor, 100)
        for game in page.items:
            yield game
        if not (cursor := page.next or ""):
            return


async def summaries(store: Store, wanted: Sequence[str]) -> list[GameSummary]:
    entries, found = await both(history.read_entries(store, wanted), standings.read(store, wanted))
    games = [_folded(one, entries[one]) for one in wanted]
    seated = (player for game in games if game for player in game.players)
    players = await accounts.players(store, seated, unmasked=True)
    made = []
    for name, game, standing in zip(wanted, games, found, strict=True):
        if game is None:
            corrected = (standing.voided, standing.unrated)
            made.append(GameSummary(name, "", False, "damaged", None, None, None, *corrected, []))
        elif game.history:
            shown, ended_at = view(game), times.to_text(game.history[-1].at) if game.ended else None
            standings.mark(shown, standing)
            seats = [
                SeatSummary(
                    player=players[one.player],
                    total=one.total,
                    result=None if standing.unrated else one.result,
                    disqualified=one.disqualified,
                )
                for one in shown.seats
            ]
            made.append(
                GameSummary(
                    id=game.id,
                    rules=shown.rules,
                    practice=shown.practice,
                    status=shown.status,
                    created_at=shown.created_at,
                    ended_at=ended_at,
                    ending=_ending(game),
                    voided=shown.voided,
                    unrated=standing.unrated,
                    seats=seats,
                    private=shown.private,
                    friendly=shown.friendly,
                )
            )
    return made


async def imported_summary(store: Store, result_id: str) -> GameSummary | None:
    """Shows an imported result as a solo game, if there is one with this id."""
    if not (result := await imports.read(store, result_id)):
        return None
    [standing] = await standings.read(store, [result.id])
    players = await accounts.players(store, [result.player], unmasked=True)
    seat = SeatSummary(players[result.player], result.total, None, bool(standing.disqualified))
    return GameSummary(
        id=result.id,
        rules=result.rules,
        practice=False,
        status="finished",
        created_at=None,
        ended_at=times.to_text(result.finished_at),
        ending="completed",
        voided=standing.voids_all(seats=1),
        unrated=False,
        seats=[seat],
        imported=True,
    )


def _folded(game: str, entries: Entries) -> Game | None:
    """Folds a game, or returns None if it is damaged, so that the other games still show."""
    try:
        return fold(game, history.decode_events(game, entries))
    except (Damaged, ValueError, LookupError):
        return None


def _ending(game: Game) -> GameEnding | None:
    if not game.ended:
        return None
    if isinstance(last := game.history[-1], ChallengeDeclined):
        # Before format 3, an expiry was stored as the challenger's decline.
        has_expired = game.expires_at is not None and last.at >= game.expires_at
        return "declined" if last.seat else "expired" if has_expired else "withdrawn"
    if isinstance(decisive := game.history[-2], Departure):
        return way_out(decisive)
    return "expired" if isinstance(last, ChallengeExpired) else "completed"


async def _begun_before(store: Store, before: str) -> tuple[list[str], bool]:
    """Rows as in a player's list, from the logs, and whether there may be more."""
    partitions = game_keys.PARTITIONS[: store.partitions]
    wanted = max(_MOST_LOOKED_AT // len(partitions), 5)
    found = await all_of(_rows_in(store, partition.log, before, wanted) for partition in partitions)
    # Below the last row of a log that goes on, the others' rows would have gaps between them.
    horizon = max((rows[-1] for rows, goes_on in found if goes_on), default="")
    merged = sorted((row for rows, _ in found for row in rows if row >= horizon), reverse=True)
    return merged, bool(horizon)


async def _rows_in(store: Store, log: str, before: str, wanted: int) -> tuple[list[str], bool]:
    at = int(before.partition(":")[0])
    low, high = 0, await streams.end(store, log)
    while high - low > wanted:
        middle = (low + high) // 2
        probed = await _entries(store, log, middle, middle + 1)
        low, high = (low, middle) if probed and probed[0].event.at > at else (middle, high)
    rows: list[str] = []
    while high:
        low = max(0, high - 2 * wanted)
        entries, high = await _entries(store, log, low, high), low
        begun = (lists.game_row(one.opened_at, one.game) for one in entries if one.version == 1)
        rows = sorted([*rows, *(row for row in begun if row < before)], reverse=True)
        # Games of one millisecond are in no order, so a page ends between two.
        whole = [row for row in rows if entries and int(row[:13]) > entries[0].event.at]
        if high and len(whole) >= wanted:
            return whole, True
    return rows, False


async def _entries(store: Store, log: str, after: int, until: int) -> list[LogEntry]:
    found = []
    for _, fields in await streams.read(store, log, after, until - after, until):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            found.append(history.decode_log_entry(fields[1]))
    return found
