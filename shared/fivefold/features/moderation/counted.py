"""What each seat of a finished game counts as, once operators have had their say."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fivefold.api.events import Result
from fivefold.features.games.events import FinalSeat
from fivefold.features.moderation.actions import Correction, Standing


class Counted(NamedTuple):
    card: bool
    """Whether it has a full card that counts."""
    result: Result | None
    """The win, tie or loss that counts, if one does."""
    void: bool
    """Whether it counts toward nothing, since it is disqualified or its game is voided."""


def counted(seats: Sequence[FinalSeat], standing: Standing) -> list[Counted]:
    """Says what each seat counts as. Nothing else should read that out of a standing.

    A disqualified seat's opponents keep their cards, wins and ties. They keep a loss only if a seat
    that still counts came first.
    """
    void = [standing.voided or number in standing.disqualified for number in range(len(seats))]
    firsts = [void[number] for number, seat in enumerate(seats) if seat.result != "loss"]
    losses_stand = not (firsts and all(firsts))

    def count(seat: FinalSeat, is_void: bool) -> Counted:
        has_result = not (is_void or standing.unrated) and (losses_stand or seat.result != "loss")
        return Counted(seat.full_card and not is_void, seat.result if has_result else None, is_void)

    return list(map(count, seats, void))


class Marks(NamedTuple):
    """How results, exports and the archive mark a seat, beside what was played."""

    disqualified: bool
    counts: bool
    result_counts: bool


def marks(seats: Sequence[FinalSeat], standing: Standing) -> list[Marks]:
    return [
        Marks(
            disqualified=number in standing.disqualified,
            counts=not one.void,
            result_counts=not one.void and one.result == seats[number].result,
        )
        for number, one in enumerate(counted(seats, standing))
    ]


def void_seats(latest: Iterable[Correction]) -> set[tuple[str, str]]:
    """The game and the player of each seat that these corrections leave void."""
    return {
        (one.game, player)
        for one in latest
        for player, seat in zip(one.players, counted(one.seats, one.after), strict=True)
        if seat.void
    }


def moved_cards(one: Correction) -> Iterator[tuple[str, int, bool]]:
    """Each card that a correction takes or gives back: its player, total, and whether it counts."""
    before, after = counted(one.seats, one.before), counted(one.seats, one.after)
    for player, seat, was, now in zip(one.players, one.seats, before, after, strict=True):
        if was.card != now.card and one.is_ranked:
            yield player, seat.total, now.card
