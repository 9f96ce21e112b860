"""The 462 ways to hold dice, order aside, and the two steps that a turn is made of.

Arrays have one row for each hold, smallest holds first, so the last 252 rows are the full rolls.
Any further axis is carried along, which is how a table is built for all upper totals at once.
Both steps add or remove one die at a time. That takes far less arithmetic than a
transition matrix, and keeps BLAS and its threads out of the servers.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

Faces = tuple[int, ...]
Values = NDArray[np.float64]

_FACES = range(1, 7)
_BY_SIZE = [list(combinations_with_replacement(_FACES, size)) for size in range(6)]
_ROW = {hold: row for row, hold in enumerate(hold for size in _BY_SIZE for hold in size)}
_ROWS = [slice(_ROW[size[0]], _ROW[size[-1]] + 1) for size in _BY_SIZE]

ROLLS = _BY_SIZE[5]


def row_of(faces: Iterable[int]) -> int:
    return _ROW[tuple(sorted(faces))]


def roll_of(dice: Iterable[int]) -> int:
    """The place of five dice in `ROLLS`."""
    return row_of(dice) - _ROWS[5].start


_ONE_MORE = [
    np.array([[row_of((*hold, face)) for hold in _BY_SIZE[size]] for face in _FACES])
    for size in range(5)
]
_ONE_FEWER = [
    np.array([[_ROW[hold[:die] + hold[die + 1 :]] for hold in holds] for die in range(size)])
    for size, holds in enumerate(_BY_SIZE)
]


def after_throw(rolls: Values) -> Values:
    """What each hold is worth on average, given what each roll would be worth."""
    holds = np.empty((len(_ROW), *rolls.shape[1:]))
    holds[_ROWS[5]] = rolls
    for size in reversed(range(5)):
        np.divide(np.add.reduce(holds.take(_ONE_MORE[size], 0)), 6, out=holds[_ROWS[size]])
    return holds


def with_best_hold(holds: Values, scored: Values) -> Values:
    """What each roll is worth: the better of scoring it and of its best hold."""
    best = holds.copy()
    best[_ROWS[5]] = scored
    for size in range(1, 6):
        rows = best[_ROWS[size]]
        np.maximum(rows, np.maximum.reduce(best.take(_ONE_FEWER[size], 0)), out=rows)
    return best[_ROWS[5]]


@cache
def chances() -> Values:
    """The chance of each roll (a column) after each hold (a row)."""
    return after_throw(np.eye(len(ROLLS)))


_POSITIONS = [held for size in reversed(range(5)) for held in combinations(range(5), size)]


@lru_cache(maxsize=2048)
def holds_in(dice: Faces) -> dict[int, tuple[int, ...]]:
    """Each different hold that leaves a die to throw: its row, and its leftmost positions."""
    found: dict[int, tuple[int, ...]] = {}
    for positions in _POSITIONS:
        found.setdefault(row_of([dice[place] for place in positions]), positions)
    return found
