"""Found games as CSV."""

import csv
import io
from collections.abc import Iterable

from fivefold.api.operators import GameSummary
from fivefold.features.games.events import FinalSeat
from fivefold.features.moderation.actions import Standing
from fivefold.features.moderation.counted import counted

_GAME = (
    "id",
    "rules",
    "practice",
    "status",
    "created_at",
    "ended_at",
    "ending",
    "voided",
    "unrated",
)
_SEAT = ("player", "name", "total", "result")
_SEATS = 4
_FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")


def heading() -> bytes:
    """Writes the heading after a byte order mark, so that spreadsheets read names in any script."""
    seats = (f"{column}_{seat}" for seat in range(1, _SEATS + 1) for column in _SEAT)
    results = (f"counted_result_{seat}" for seat in range(1, _SEATS + 1))
    return "\ufeff".encode() + _line([*_GAME, *seats, "disqualified", *results, "private"])


def row(game: GameSummary) -> bytes:
    cells = [getattr(game, column) for column in _GAME]
    for seat in game.seats:
        cells += (seat.player.id, seat.player.name, seat.total, seat.result)
    cells += [None] * len(_SEAT) * (_SEATS - len(game.seats))
    out = tuple(number for number, seat in enumerate(game.seats) if seat.disqualified)
    cells.append(" ".join(game.seats[number].player.id for number in out))
    finals = [FinalSeat(seat.total, False, seat.result) for seat in game.seats]
    cells += (seat.result for seat in counted(finals, Standing(game.voided, game.unrated, out)))
    return _line([*cells, *[None] * (_SEATS - len(game.seats)), game.private])


def _line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(_as_text, cells))
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    # Where the separator is a semicolon, a spreadsheet begins a cell after each one too.
    parts = cell.split(";") if isinstance(cell, str) else []
    guarded = (
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in parts
    )
    return ";".join(guarded) if parts else cell
