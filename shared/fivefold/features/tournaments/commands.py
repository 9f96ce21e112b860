"""What can be asked of a tournament. Each is safe to repeat."""

from typing import ClassVar

from msgspec import Struct

from fivefold.features.tournaments.events import Seat, Terms


class _Command(Struct, array_like=True, frozen=True, gc=False):
    pass


class Create(_Command, tag=1, frozen=True):
    terms: Terms


class Join(_Command, tag=2, frozen=True):
    pass


class Leave(_Command, tag=3, frozen=True):
    frees_room: ClassVar[bool] = True
    barred: bool = False


class Start(_Command, tag=4, frozen=True):
    """The organiser's; or from no player, when its time has come."""

    frees_room: ClassVar[bool] = True


class Cancel(_Command, tag=5, frozen=True):
    """The organiser's; or from no player, an operator's."""

    frees_room: ClassVar[bool] = True


class Report(_Command, tag=6, frozen=True):
    """The director's, like the next."""

    frees_room: ClassVar[bool] = True
    game: str
    winner: str | None
    seats: tuple[Seat, ...] = ()


class Advance(_Command, tag=7, frozen=True):
    """The next round, as it was worked out at a version. With no pairs, the end."""

    frees_room: ClassVar[bool] = True
    version: int
    ratings: dict[str, float]
    """Only for the first."""
    pairs: tuple[tuple[str, ...], ...]


Command = Create | Join | Leave | Start | Cancel | Report | Advance
