"""The rules of reports: a command becomes events, or a refusal."""

from collections.abc import Collection

from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.features.reports.commands import Command, Make
from fivefold.features.reports.events import Event, ReportClosed, ReportMade, Subject
from fivefold.features.reports.state import Report


def decide(
    report: Report, command: Command, player: str, now: int, hashed: bytes = b""
) -> list[Event]:
    """Gives no event where it has happened already, so that both commands are safe to repeat."""
    if isinstance(command, Make):
        check_reporter(player, command.subject)
        if report.ended:
            raise Refusal("not_open", "This report has been closed.")
        made = ReportMade(now, hashed, player, command.subject, command.earlier)
        return [] if report.history else [made]
    if not report.history:
        raise no_such("report")
    return [] if report.ended else [ReportClosed(now, hashed)]


def check_reporter(reporter: str, subject: Subject) -> None:
    if reporter == subject.player:
        raise invalid("player", "is you. A report is about another player")


def check_game(subject: Subject, players: Collection[str]) -> None:
    if subject.player not in players:
        raise invalid("game", "is one that the reported player was not in")
