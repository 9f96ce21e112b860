"""What can be asked of an invitation. Tags and field order feed hashes: never change them."""

from typing import ClassVar

from msgspec import Struct

from fivefold.features.invitations.events import Terms


class _Command(Struct, array_like=True, frozen=True, gc=False):
    pass


class Make(_Command, tag=1, frozen=True):
    terms: Terms
    expires_in: int


class MakeUnrated(Make, tag=6, frozen=True):
    private: bool
    friendly: bool


# The tag 2 has been used, and is not free.


class Take(_Command, tag=3, frozen=True):
    game: str


class Withdraw(_Command, tag=4, frozen=True):
    frees_room: ClassVar[bool] = True


class Expire(_Command, tag=5, frozen=True):
    """The schedule's command, from no player."""

    frees_room: ClassVar[bool] = True


Command = Make | MakeUnrated | Take | Withdraw | Expire
