"""The rules of reports, with no server."""

import pytest

from fivefold.api.problems import Refusal
from fivefold.features.reports.commands import Close, Make
from fivefold.features.reports.decide import check_game, decide
from fivefold.features.reports.events import ReportClosed, ReportMade, Subject
from fivefold.features.reports.state import Report, id_for, is_id

SUBJECT = Subject("bob", "cheating", "game")
MAKE = Make(SUBJECT, 0)
MADE, CLOSED = ReportMade(5, b"", "ann", SUBJECT, 0), ReportClosed(5, b"")


@pytest.mark.parametrize(
    ("given", "command", "then"),
    [
        ([], MAKE, [MADE]),
        ([MADE], MAKE, []),
        ([MADE], Close(), [CLOSED]),
        ([MADE, CLOSED], Close(), []),
    ],
)
def test_a_report_is_made_once_and_closed_once(given, command, then):
    assert decide(Report("id", given), command, "ann", now=5) == then


@pytest.mark.parametrize(
    ("given", "command", "player", "reason"),
    [
        ([], MAKE, "bob", "invalid_request: `player` is you"),
        ([MADE, CLOSED], MAKE, "ann", "not_open"),
        ([], Close(), "", "not_found"),
    ],
)
def test_refusals(given, command, player, reason):
    with pytest.raises(Refusal, match=reason):
        decide(Report("id", given), command, player, now=5)


def test_the_reported_player_must_be_in_the_game_but_the_reporter_may_have_watched():
    check_game(SUBJECT, ["bob", "cat"])
    with pytest.raises(Refusal, match="was not in"):
        check_game(SUBJECT, ["ann", "cat"])


def test_each_reporter_player_kind_game_and_further_report_has_an_id_of_its_own():
    others = [Subject("cat", "cheating", "game"), Subject("bob", "name", "game")]
    others += [Subject("bob", "cheating"), SUBJECT]
    ids = {id_for(who, one, n) for who in ("ann", "dan") for one in others for n in (0, 1)}
    assert len(ids) == 16
    assert all(map(is_id, ids))
