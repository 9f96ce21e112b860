"""A report's id, and its state, which is the fold of its events."""

import re
from hashlib import blake2b

from msgspec import Struct

from fivefold.features.reports.events import Event, ReportMade, Subject

_ID = re.compile(r"[0-9a-f]{24}")


class Report(Struct, gc=False):
    """With no history, one that does not exist yet."""

    id: str
    history: list[Event] = []

    @property
    def made(self) -> ReportMade:
        first = self.history[0]
        assert isinstance(first, ReportMade)
        return first

    @property
    def ended(self) -> bool:
        return len(self.history) > 1


def evolve(report: Report, event: Event) -> None:
    report.history.append(event)


def id_for(reporter: str, subject: Subject, earlier: int) -> str:
    """Repeats get the same id, so they meet in one stream however they race."""
    name = f"{reporter} {subject.player} {subject.kind} {subject.game or ''} {earlier}"
    return blake2b(name.encode(), digest_size=12).hexdigest()


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None
