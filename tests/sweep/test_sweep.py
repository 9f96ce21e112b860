"""A small sample of the sweep, and the proof that it can fail."""

import json
import subprocess
import sys

import pytest

from tests.support.tools import ROOT
from tests.sweep.scenarios import SCENARIOS

pytestmark = pytest.mark.slow


def sweep(*words):
    command = [sys.executable, "-m", "tests.sweep", *words]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=280)
    assert done.returncode in (0, 1) and "{" in done.stdout, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1]), done.stdout


@pytest.mark.timeout(300)
def test_every_scenario_holds_under_a_sample_of_faults():
    tally, told = sweep("--sample", "2", "--only", ":write")
    assert tally["failed"] == 0, told
    assert tally["runs"] == 2 * len(SCENARIOS)
    assert tally["faults"] > len(SCENARIOS)


def test_a_storm_of_faults_loses_nothing():
    tally, told = sweep("solo", "--storms", "1")
    assert tally["failed"] == 0, told
    assert tally["faults"] > 20


@pytest.mark.parametrize(
    "write",
    [
        "loading.restore/target.claim/target._finish",
        "target._finish/epochs.begin_epoch/epochs.write_with_ticket",
    ],
)
def test_a_late_write_of_a_failed_restore_does_not_spoil_the_next(write):
    tally, told = sweep("--case", f"backups operator::{write}:write 1 late")
    assert (tally["failed"], tally["faults"]) == (0, 1), told


@pytest.mark.parametrize(
    ("mutant", "cases"),
    [
        ("cursor-check", "commit.commit:write 2 late"),
        ("idempotency-check", "commit.commit:write 2 after"),
    ],
)
def test_it_catches_a_missing_safeguard_and_says_how_to_repeat_that(mutant, cases):
    case = f"solo game::consumer._handle/worker.handle/{cases}"
    tally, told = sweep("--without", mutant, "--case", case)
    assert tally["failed"] == 1
    assert f"--case '{case}'" in told
