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
from fivefold.features.moderation import record
from fivefold.features.ratings import eligibility, entries, rater
from fivefold.features.ratings.entries import UNRATED, Duel, Entry, Rating
from fivefold.features.ratings.history import PARTITION
from fivefold.store.opening import Store

_SCHEMA = """
CREATE TABLE due (game, what, sign);
CREATE TABLE played (game PRIMARY KEY, entry) WITHOUT ROWID;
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
    async for page in checked_pages(store, PARTITION.log, end, entries.decode, "rating", faults):
        for entry in page.values():
            duel, seats = entry.duel, [(one, entry.duel.rules) for one in entry.duel.players]
            before = tuple(standing.get(seat, UNRATED) for seat in seats)
            try:
                after = _again(entry, scratch).after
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
            what = _describe(duel) if entry.kind == "played" else f"{entry.kind} at {entry.at}"
            scratch.execute("INSERT INTO due VALUES (?, ?, -1)", (duel.game, what))


def _again(entry: Entry, scratch: Connection) -> Entry:
    game = entry.duel.game
    if entry.kind == "played":
        scratch.execute("REPLACE INTO played VALUES (?, ?)", (game, streams.encode(entry)))
        return entries.played(entry.duel, entry.before)
    [(original,)] = scratch.execute("SELECT entry FROM played WHERE game = ?", (game,))
    return entries.corrected(entries.decode(original), entry.kind, entry.at, entry.before)


async def _note_what_is_due(store: Store, checkpoints: dict[str, int], scratch: Connection) -> None:
    """The checks of the games' logs and of the record report what cannot be read."""
    note = "INSERT INTO due VALUES (?, ?, 1)"
    for log in history.logs(store):
        end = checkpoints[log.name]
        async for page in checked_pages(
            store, log.stream, end, history.decode_log_entry, "", Faults()
        ):
            duels = await eligibility.rated_duels(store, page.values())
            scratch.executemany(note, ((duel.game, _describe(duel)) for duel in duels))
    async for _, action in record.walk(store, 0, checkpoints[record.LOG.name]):
        one = action.correction
        if (
            one
            and eligibility.changes_ratings(one)
            and await eligibility.somebody_threw(store, one.game, one.seats)
        ):
            scratch.execute(note, (one.game, f"{eligibility.kind_of(one)} at {action.at}"))


def _are_close(expected: tuple[Rating, ...], found: tuple[Rating, ...]) -> bool:
    return len(expected) == len(found) and all(
        math.isclose(a, b, rel_tol=0, abs_tol=_TOLERANCE)
        for one, other in zip(expected, found, strict=True)
        for a, b in zip(astuple(one), astuple(other), strict=True)
    )


def _describe(duel: Duel) -> str:
    return f"the duel {msgspec.json.encode(duel).decode()}"


def _show(ratings: Iterable[Rating]) -> str:
    return msgspec.json.encode(list(ratings)).decode()
