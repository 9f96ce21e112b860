"""Holds the rating stream against the games and the record, and works out each rating again."""

import math
from collections.abc import Iterable
from contextlib import closing
from sqlite3 import Connection

import msgspec
from msgspec.structs import astuple

from fivefold.engine import streams
from fivefold.features.findings import Faults, checked_pages, scratch_database
from fivefold.features.games import history
from fivefold.features.games.check import Finding
from fivefold.features.moderation import record, unrating
from fivefold.features.ratings import career, corrections, eligibility, entries, rater
from fivefold.features.ratings.career import Career
from fivefold.features.ratings.entries import UNRATED, Duel, Entry, Rating
from fivefold.features.ratings.history import PARTITION
from fivefold.store.opening import Store

_SCHEMA = """
CREATE TABLE due (game, what, sign);
CREATE TABLE played (game PRIMARY KEY, entry) WITHOUT ROWID;
CREATE TABLE careers (player, rules, entry);
CREATE INDEX of_player ON careers (player, rules);
"""
_TOLERANCE = 2e-4
"""For another machine's arithmetic, and the rounding after it."""


async def check_ratings(store: Store) -> Faults:
    position, faults = await rater.read_position(store), Faults()
    with closing(scratch_database(_SCHEMA)) as scratch:
        await _replay(store, position.end, scratch, faults)
        await _note_what_is_due(store, position.checkpoints, scratch)
        query = "SELECT game, what, sum(sign) FROM due GROUP BY 1, 2 HAVING sum(sign) != 0"
        for game, what, balance in scratch.execute(query):
            found = "nothing" if balance > 0 else "one entry more than its history gives"
            faults.add([Finding(game, None, "rating", f"in the rating stream {what}", found)])
    return faults


async def _replay(store: Store, end: int, scratch: Connection, faults: Faults) -> None:
    standing: dict[tuple[str, str], Rating] = {}
    past = _Past(scratch)
    async for page in checked_pages(store, PARTITION.log, end, entries.decode, "rating", faults):
        for entry in page.values():
            duel, seats = entry.duel, [(one, entry.duel.rules) for one in entry.duel.players]
            before = tuple(standing.get(seat, UNRATED) for seat in seats)
            try:
                after = past.again(entry).after
            except (ValueError, LookupError, ArithmeticError, TypeError):
                after = ()
            for what, expected, found in (
                ("from", before, entry.before),
                ("to", after, entry.after),
            ):
                if not _are_close(expected, found):
                    faults.add(
                        [
                            Finding(
                                duel.game,
                                None,
                                "rating",
                                f"a change {what} {_show(expected)}",
                                _show(found),
                            )
                        ]
                    )
            standing.update(zip(seats, entry.after, strict=False))
            what = (
                _describe(duel)
                if entry.kind == "played"
                else _describe_correction(entry.kind, entry.moved_seats, entry.at)
            )
            scratch.execute("INSERT INTO due VALUES (?, ?, -1)", (duel.game, what))


class _Past:
    """The entries so far, from which the next one must follow."""

    def __init__(self, scratch: Connection) -> None:
        self._scratch = scratch
        # Those of the last correction, since a cheat's games are voided in a run.
        self._careers: dict[tuple[str, str], Career] = {}

    def again(self, entry: Entry) -> Entry:
        """Works an entry out again, and takes it in."""
        duel, stored = entry.duel, streams.encode(entry)
        moved = {seat: (duel.players[seat], duel.rules) for seat in entry.moved_seats}
        if entry.seats:
            self._careers = {whose: self._career(whose) for whose in moved.values()}
        for whose in moved.values():
            if whose in self._careers:
                self._careers[whose].take(entry)
            self._scratch.execute("INSERT INTO careers VALUES (?, ?, ?)", (*whose, stored))
        if entry.kind == "played":
            self._scratch.execute("REPLACE INTO played VALUES (?, ?)", (duel.game, stored))
            return entries.played(duel, entry.before)
        if entry.seats:
            careers = {seat: self._careers[whose] for seat, whose in moved.items()}
            return career.corrected(duel, entry.kind, entry.at, entry.before, careers)
        [(played,)] = self._scratch.execute("SELECT entry FROM played WHERE game = ?", (duel.game,))
        return entries.refunded(entries.decode(played), entry.kind, entry.at, entry.before)

    def _career(self, whose: tuple[str, str]) -> Career:
        if whose in self._careers:
            return self._careers[whose]
        query = "SELECT entry FROM careers WHERE player = ? AND rules = ? ORDER BY rowid"
        rows = self._scratch.execute(query, whose)
        return Career(whose[0], (entries.decode(stored) for (stored,) in rows))


async def _note_what_is_due(store: Store, checkpoints: dict[str, int], scratch: Connection) -> None:
    """The checks of the games' logs and of the record report what cannot be read."""
    note = "INSERT INTO due VALUES (?, ?, 1)"
    for log in history.logs(store):
        end = checkpoints[log.name]
        async for page in checked_pages(
            store, log.stream, end, history.decode_log_entry, "", Faults()
        ):
            duels = await eligibility.rated_duels(store, page.values())
            # The rater passes over a duel that a ban has cut into, if it learns of that in time.
            absent = [duel.game for duel in duels if not _was_rated(duel.game, scratch)]
            excused = await unrating.among(store, absent)
            due = (duel for duel in duels if duel.game not in excused)
            scratch.executemany(note, ((duel.game, _describe(duel)) for duel in due))
    async for _, action in record.walk(store, 0, checkpoints[record.LOG.name]):
        if (one := action.correction) and _was_rated(one.game, scratch):
            for kind, seats in corrections.changes_of(one):
                scratch.execute(note, (one.game, _describe_correction(kind, seats, action.at)))


def _was_rated(game: str, scratch: Connection) -> bool:
    return bool(scratch.execute("SELECT 1 FROM played WHERE game = ?", (game,)).fetchone())


def _are_close(expected: tuple[Rating, ...], found: tuple[Rating, ...]) -> bool:
    return len(expected) == len(found) and all(
        math.isclose(a, b, rel_tol=0, abs_tol=_TOLERANCE)
        for one, other in zip(expected, found, strict=True)
        for a, b in zip(astuple(one), astuple(other), strict=True)
    )


def _describe(duel: Duel) -> str:
    return f"the duel {msgspec.json.encode(duel).decode()}"


def _describe_correction(kind: str, seats: tuple[int, ...], at: int) -> str:
    return f"{kind} for the seats {list(seats)} at {at}"


def _show(ratings: Iterable[Rating]) -> str:
    return msgspec.json.encode(list(ratings)).decode()
