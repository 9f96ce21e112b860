"""Each benchmark but `failover`, for a moment. This keeps them working; it judges no figure."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import environment

MOMENT = ("--seconds", "0.2", "--rounds", "1", "--clients", "4")
CROWD = ("--seconds", "0.1", "--clients", "2", "--games", "10", "--sign-ins", "1")
# Its other two parts each build a table, and are left to `scripts/long solver`.
SOLVER = ("--parts", "games", "hints", "--rules", "general")
# Its other two parts start five more sites, and are left to `scripts/long growth`.
GROWTH = ("--parts", "weight", "--played", "2")


@pytest.mark.parametrize(
    ("name", "flags", "rows"),
    [
        ("speed", MOMENT, ["commands per second", "last move to dashboard, p99"]),
        ("workloads", MOMENT, ["http, ", "duels, ", "commands per second"]),
        ("reads", (*MOMENT[:4], "--cold", "1"), ["board", "cold list, archived"]),
        ("startup", ("--seconds", "0.1", "--rounds", "1"), ["time to ready"]),
        ("subscribers", ("--subscribers", "20", "--seconds", "1"), ["gateway memory, MB"]),
        ("years", ("--years", "1", "--players", "4", "--every", "73"), ["Faults in an audit"]),
        ("growth", GROWTH, ["kept in Redis"]),
        (
            "fairness",
            (*CROWD, "--only", "games", "stream", "spoken"),
            [rf"{load}, 2 clients(?=.*none)" for load in ("games", "stream", "captchas")],
        ),
        ("past_boards", CROWD[:-2], ["the first", "a first read", "2 clients"]),
        (
            "sleeping",
            ("--games", "20", "--players", "6"),
            [r"\| asleep", r"\| unanswered", r"\| abandoned"],
        ),
        ("pools", ("--players", "6"), [r"\| 6 "]),
        ("league", ("--games", "30"), ["perfect", "in order since game"]),
        ("tournament", ("--players", "6", "--rounds", "2", "--clients", "2"), [r"\| 2 "]),
        ("audit", ("--games", "30", "60"), ["Full audit of 60 games"]),
        ("mirror", ("--games", "30", "--rounds", "1", "--seconds", "0.2"), ["games copied"]),
        ("imports", ("--players", "5", "--results", "50", "--seconds", "0.1"), ["results again"]),
        ("solver", (*SOLVER, "--games", "20", "--requests", "20"), ["par", "first throw"]),
    ],
)
def test_a_benchmark_prints_its_figures(name, flags, rows):
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *flags],
        cwd=Path(__file__).parents[2],
        env=environment({"FIVEFOLD_BOTS": "off", "FIVEFOLD_DELIVERY": "off"}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for row in rows:
        assert re.search(rf"{row}.*\d", done.stdout), done.stdout
