"""What can be asked of a report. Tags and field order feed hashes: never change them."""

from typing import ClassVar

from msgspec import Struct

from fivefold.features.reports.events import Subject


class _Command(Struct, array_like=True, frozen=True, gc=False):
    pass


class Make(_Command, tag=1, frozen=True):
    subject: Subject
    earlier: int


class Close(_Command, tag=2, frozen=True):
    """A moderator's command, from no player."""

    frees_room: ClassVar[bool] = True


Command = Make | Close
