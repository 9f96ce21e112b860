"""Fails each call to Redis or SQL in turn, or many at random, and checks the site after each run.

Exit 0: every promise held. 1: one was broken, and the command that repeats it is printed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.mutants import MUTANTS, mutate
from tests.sweep.runs import Sweep
from tests.sweep.scenarios import SCENARIOS

parser = argparse.ArgumentParser("python -m tests.sweep", description=__doc__)
add = parser.add_argument
add("scenarios", nargs="*", metavar="SCENARIO", help=f"of {', '.join(SCENARIOS)}; by default all")
add("--case", help="repeat the case that a failure has printed")
add("--storms", type=int, default=0, metavar="N", help="N runs of each, with many faults at random")
add("--seed", type=int, default=1, help="the first storm's, or that of a sample")
add("--sample", type=int, metavar="N", help="only N cases of each")
add("--only", default="", metavar="TEXT", help="only cases with this in their name")
add("--most-reads", type=int, metavar="N", help="of the reads in one place, only the first N")
add("--minutes", type=float, default=30, help="stop after so long (default: 30)")
add("--without", choices=MUTANTS, help="run a copy that lacks this safeguard")
given = parser.parse_args()

if given.without and "PYTHONPATH" not in os.environ:
    with tempfile.TemporaryDirectory() as folder:
        again = [sys.executable, "-m", "tests.sweep", *sys.argv[1:]]
        env = os.environ | mutate(given.without, Path(folder))
        sys.exit(subprocess.run(again, env=env).returncode)


def cases_of(name):
    if given.storms:
        return [f"{name} {given.seed + number}" for number in range(given.storms)]
    cases = [one for one in sweep.cases_of(name, given.most_reads) if given.only in one]
    # In this order, a run that is cut short is still a fair sample.
    random.Random(given.seed).shuffle(cases)
    return cases[: given.sample]


until, planned = time.monotonic() + 60 * given.minutes, 0
with Sweep() as sweep:
    for cases in [[given.case]] if given.case else map(cases_of, given.scenarios or SCENARIOS):
        planned += len(cases)
        tally = sweep.run(cases, until)
runs = {"planned": planned, "runs": tally.runs, "missed": tally.missed}
faults = {"faults": tally.faults.total(), "by_way": tally.faults}
print(json.dumps(runs | faults | {"failed": len(tally.failures)}))
sys.exit(bool(tally.failures))
