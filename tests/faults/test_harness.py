"""The harness finds nothing in the product, and does find what is broken on purpose."""

import os
import re
import subprocess
import sys
from copy import deepcopy

import pytest

from tests.faults import checks, harness, mutants
from tests.faults.archive_faults import ARCHIVE_FAULTS
from tests.faults.backup_faults import BACKUP_FAULTS
from tests.faults.crowd import Crowd
from tests.faults.faults import FAULTS, ONLY_ON, cut_clients, freeze_game_worker, kill_game_worker
from tests.faults.sleep_faults import SLEEP_FAULTS
from tests.support.players import Visitor
from tests.support.tools import ROOT

pytestmark = pytest.mark.timeout(600)


def test_one_fault_of_each_kind_loses_nothing_and_doubles_nothing(tmp_path):
    kinds = [*FAULTS, *ONLY_ON["embedded"]]
    report = harness.run(tmp_path, len(kinds), seed=1)
    assert report.findings == []
    assert report.faults == {fault.__name__: 1 for fault in kinds}
    assert report.retries["connection_lost"] > 0
    assert min(report.sidelines.values()) > 0


@pytest.mark.parametrize(
    ("safeguard", "fault", "signs"),
    [
        ("cursor-check", freeze_game_worker, "^log: "),
        ("idempotency-check", cut_clients, "^log: |a repeated key got another reply"),
    ],
)
def test_without_a_safeguard_the_harness_fails(tmp_path, safeguard, fault, signs):
    report = harness.run(tmp_path, 20, seed=1, without=safeguard, kinds=[fault])
    assert any(re.search(signs, finding) for finding in report.findings), report


def test_one_fault_of_each_kind_in_the_archive_loses_nothing(tmp_path):
    kinds = ARCHIVE_FAULTS["postgresql"]
    report = harness.run(tmp_path, len(kinds), seed=1, kinds=kinds, archive="postgresql")
    assert (report.findings, len(report.faults)) == ([], len(kinds))
    assert min(report.archived_log_entries, report.looks_back) > 0


def test_one_fault_of_each_kind_as_games_sleep_and_wake_loses_nothing(tmp_path):
    report = harness.run(tmp_path, len(SLEEP_FAULTS), seed=1, kinds=SLEEP_FAULTS, archive="sqlite")
    assert (report.findings, len(report.faults)) == ([], len(SLEEP_FAULTS))
    assert report.steps_of_sleep > 0


def test_without_the_sleep_fence_the_harness_fails(tmp_path):
    # Not the faults of sleep, which wait for steps that a broken game may never come to.
    report = harness.run(
        tmp_path, 20, 1, without="sleep-fence", kinds=[cut_clients], archive="sqlite", sleeps=True
    )
    assert any(finding.startswith("log: ") for finding in report.findings), report


def test_interrupted_backups_harm_no_earlier_one(tmp_path):
    count = len(BACKUP_FAULTS)
    report = harness.run(tmp_path, count, 1, kinds=BACKUP_FAULTS, archive="sqlite", sleeps=True)
    assert (report.findings, len(report.faults)) == ([], count)


def test_without_the_archived_id_check_the_harness_fails(tmp_path):
    report = harness.run(
        tmp_path, 20, 1, without="archived-id-check", kinds=[kill_game_worker], archive="sqlite"
    )
    assert any("a game began again" in finding for finding in report.findings), report


def test_without_the_read_back_its_test_fails(tmp_path):
    test = ("tests/archive/test_safety.py", "-k", "holds_other_bytes and sqlite")
    command = [sys.executable, "-m", "pytest", *test, "--basetemp", tmp_path / "run"]
    variables = os.environ | mutants.mutate("read-back", tmp_path / "copy")
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert (done.returncode, "DID NOT RAISE" in done.stdout) == (1, True), done.stdout


def test_a_safeguard_that_cannot_be_found_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setitem(mutants.MUTANTS, "gone", ("fivefold/engine/batch.py", "no such text", ""))
    with pytest.raises(AssertionError, match="no longer has `no such text`"):
        mutants.mutate("gone", tmp_path)


def test_each_check_notices_a_ledger_that_differs_from_the_store(run):
    url = run("up", "--bots", "off").url
    with Crowd([url]) as crowd:
        crowd.plays_on()
    honest = crowd.ledger
    game, commands = next(
        (game, commands)
        for game, commands in honest.acknowledged.items()
        if commands[-1].reply["status"] == "finished" and not commands[-1].reply["practice"]
    )
    roll = [command.verb for command in commands].index("roll")

    def change_dice(ledger):
        dice = ledger.acknowledged[game][roll].reply["turn"]["dice"]
        dice[0] = dice[0] % 6 + 1

    with Visitor(url) as visitor:
        assert checks.api_findings(visitor, crowd) == []
        for expected, change in [
            ("log: ", change_dice),
            ("log: ", lambda ledger: ledger.acknowledged[game].pop()),
            ("log: refused, but stored", lambda ledger: ledger.refused.append(commands[roll])),
            ("subscriber: ", lambda ledger: ledger.watched[game].pop(1)),
            ("subscriber: ", lambda ledger: ledger.watched[game].reverse()),
            ("subscriber: ", lambda ledger: ledger.results.append(ledger.results[0])),
            ("boards: ", lambda ledger: ledger.acknowledged.pop(game)),
        ]:
            crowd.ledger = deepcopy(honest)
            change(crowd.ledger)
            found = checks.api_findings(visitor, crowd, patience=0)
            assert any(finding.startswith(expected) for finding in found), (expected, found)
