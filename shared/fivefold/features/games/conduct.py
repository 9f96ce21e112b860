"""What each seat did in a game."""

from collections.abc import Sequence

from msgspec import Struct

from fivefold.features.games.events import (
    BoxScored,
    Departure,
    DiceRolled,
    Event,
    First,
    WayOut,
    way_out,
)


class Conduct(Struct, array_like=True, frozen=True, gc=False):
    """What one seat did in a game. This is a storage contract."""

    acted: bool
    """Whether the player ever threw."""
    had_turn: bool
    """Whether they filled a box."""
    left: WayOut | None


def conduct_in(events: Sequence[Event]) -> tuple[Conduct, ...]:
    first = events[0]
    assert isinstance(first, First)
    threw = {event.seat for event in events if type(event) is DiceRolled}
    scored = {event.seat for event in events if type(event) is BoxScored}
    left = {event.seat: way_out(event) for event in events if isinstance(event, Departure)}
    return tuple(
        Conduct(seat in threw, seat in scored, left.get(seat)) for seat in range(len(first.players))
    )
