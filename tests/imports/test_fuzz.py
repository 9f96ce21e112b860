"""Seeded damage to the files of an import. It may be refused, but only with a reason."""

import io
from collections import Counter
from random import Random

import pytest

from fivefold.features.moderation.actions import Act
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import players, results
from fivefold_ops.importing.dates import Dates
from fivefold_ops.importing.report import Plan
from fivefold_ops.importing.sheet import Sheet
from tests.support.damage import with_other_bytes
from tests.support.games import Dealer

PLAYERS = f"""id;name;email;password_hash;joined
1;Mira;mira@example.com;$2y$04${"a" * 21}O{"a" * 31};2015-06-01T10:00:00+02:00
2;"Боб O'Neil";bob@зар.бг;$argon2id$v=19$m=64,t=1,p=1$c29tZXNhbHQ$RdescudvJCsgt3ub;25 March 2021
3;Zoë;;;1616697000
"""
RESULTS = """player,rules,score,finished
1,yahtzee,284,2021-03-25 18:30
Zoë,General,"120,0",25.03.2021 6:30 PM
2,yatzy,1.5E+02,44280.75
"""
SCRAPS = [*"\0\r\n\"';,\t|.:+-$@eE0 9²٣\u202e\ufeff", "9" * 30, "9" * 5000, "24:00", "UTC+99"]


def damaged(text, chance):
    if chance.random() < 0.3:
        return with_other_bytes(text.encode(), chance)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice(SCRAPS) + text[at + chance.choice([0, 1, 4]) :]
    return text.encode()


def bring(dealer, kind, content, *, dry_run):
    dates = Dates(None, "Europe/Sofia", None, dealer.store.clock.now())
    sheet = Sheet(io.BytesIO(content), "old.csv", "utf-8", kind.COLUMNS)
    plan = Plan(sheet, dates, Act("Mira", "command", "A test"), dry_run, skip_bad=False)
    if kind is players:
        return dealer.run(players.import_players(dealer.store, plan, reserved=()))
    return dealer.run(results.import_results(dealer.store, plan, None))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "text"), [(players, PLAYERS), (results, RESULTS)], ids=["players", "results"]
)
def test_each_row_of_a_damaged_file_is_taken_or_has_a_fault(kind, text, long, redis_url):
    verdicts = Counter()
    with Dealer(redis_url) as dealer:
        if kind is results:
            assert bring(dealer, players, PLAYERS.encode(), dry_run=False).imported == 3
        assert bring(dealer, kind, text.encode(), dry_run=True).faults == []
        for seed in range(20_000 if long else 100):
            try:
                report = bring(dealer, kind, damaged(text, Random(seed)), dry_run=True)
            except CannotRun:
                verdicts["refused"] += 1
                continue
            assert report.rows == report.new + report.bad, seed
            assert len({fault.line for fault in report.faults}) == report.bad, seed
            verdicts["faulty" if report.bad else "sound"] += 1
    assert verdicts.keys() == {"refused", "faulty", "sound"}
