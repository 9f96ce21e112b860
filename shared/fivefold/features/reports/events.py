"""What can happen to a report, as it is stored. Its text is in no event.

This is a storage contract. Never renumber a tag or move a field; add fields at the end.
"""

from typing import Literal

from msgspec import Struct

Kind = Literal["cheating", "name", "other"]


class Subject(Struct, array_like=True, frozen=True, gc=False):
    """A reporter has at most one open report on each."""

    player: str
    kind: Kind
    game: str | None = None


class _Event(Struct, array_like=True, frozen=True, gc=False):
    at: int
    idempotency_hash: bytes


class ReportMade(_Event, tag=1, frozen=True):
    reporter: str
    subject: Subject
    earlier: int
    """How many reports the reporter had made on this subject before."""


class ReportClosed(_Event, tag=2, frozen=True):
    """The operators' record says who closed it, and why."""


Event = ReportMade | ReportClosed
