"""Plays games while faults strike, then checks that nothing was lost or doubled.

Exit 0: every promise held. 1: one was broken, and the store and the logs are kept.
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tests.faults import harness
from tests.faults.mutants import MUTANTS
from tests.support.groups import GROUPS

parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
parser.add_argument("--faults", type=int, default=200, help="how many (default: 200)")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--store", choices=["embedded", *GROUPS], default="embedded")
parser.add_argument("--archive", choices=["sqlite", "postgresql"], help="move games there at once")
parser.add_argument("--without", choices=MUTANTS, help="run a copy that lacks this safeguard")
given = parser.parse_args()

say = partial(print, file=sys.stderr)
folder = Path(tempfile.mkdtemp(prefix="faults-"))
say(f"The store and the logs are in {folder}")
report = harness.run(
    folder, given.faults, given.seed, given.store, given.without, say=say, archive=given.archive
)
print(json.dumps(asdict(report), indent=2))
if report.findings:
    sys.exit(1)
shutil.rmtree(folder)
