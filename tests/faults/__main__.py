"""Plays games while faults strike, then checks that nothing was lost or doubled.

Exit 0: every promise held. 1: one was broken, and the store and the logs are kept.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tests.faults import harness
from tests.faults.clock_faults import CLOCK_FAULTS
from tests.faults.mutants import MUTANTS
from tests.faults.network_faults import network_faults
from tests.faults.stage import REPLICATED
from tests.support import namespace

parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
parser.add_argument("--faults", type=int, default=200, help="how many (default: 200)")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--store", choices=["embedded", *REPLICATED], default="embedded")
parser.add_argument("--archive", choices=["sqlite", "postgresql"], help="games go there at once")
parser.add_argument("--without", choices=MUTANTS, help="run a copy that lacks this safeguard")
parser.add_argument("--network", action="store_true", help="add partitions; needs root and nft")
parser.add_argument("--clock", action="store_true", help="add clock steps; needs libfaketime")
parser.add_argument("--only", default="", metavar="PATTERN", help="only faults with such a name")
parser.add_argument("--slower", type=float, default=1, help="players pause this many times as long")
given = parser.parse_args()

kinds = harness.usual_faults(given.store, given.archive)
if given.network:
    if given.store not in ("cluster", "sentinel"):
        parser.error("--network needs --store cluster or sentinel")
    namespace.enter()
    kinds += network_faults(given.store, given.archive)
if given.clock:
    if given.store != "endpoint":
        parser.error("--clock needs --store endpoint")
    kinds += CLOCK_FAULTS
if not (kinds := [kind for kind in kinds if re.search(given.only, kind.__name__)]):
    parser.error("--only leaves no fault")

say = partial(print, file=sys.stderr)
folder = Path(tempfile.mkdtemp(prefix="faults-"))
say(f"The store and the logs are in {folder}")
report = harness.run(
    folder,
    given.faults,
    given.seed,
    given.store,
    given.without,
    kinds,
    say=say,
    archive=given.archive,
    slower=given.slower,
    sleeps=bool(given.archive),
)
print(json.dumps(asdict(report), indent=2))
if report.findings:
    sys.exit(1)
shutil.rmtree(folder)
