"""`fivefold up` beside the release's, on a store that exists: `python -m benchmarks.startup`."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import rig
from tests.support import release
from tests.support.tables import share_tables

_MB = 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=5, help="of idling in each round")
    given = parser.parse_args()
    figures: tuple[list[dict[str, float]], ...] = ([], [])
    with tempfile.TemporaryDirectory() as folder:
        for side in range(2):
            share_tables(Path(folder, str(side)))
        # The first round makes the stores, and does not count.
        for _ in range(given.rounds + 1):
            for side, variables in enumerate([{}, release.variables(2)]):
                figures[side].append(_measure(Path(folder, str(side)), variables, given.seconds))
    rows = []
    for name in figures[0][0]:
        ours, theirs = (median(one[name] for one in side[1:]) for side in figures)
        rows.append([name, ours, theirs, ours / theirs if theirs else "-"])
    rig.show("Medians of the rounds", ["", "Fivefold", "the release", "ratio"], rows)


def _measure(data: Path, variables: dict[str, str], seconds: float) -> dict[str, float]:
    began = time.monotonic()
    with rig.fivefold(data, variables) as server:
        ready = time.monotonic() - began
        time.sleep(seconds / 2)
        cpu = server.cpu_seconds()
        time.sleep(seconds / 2)
        memory = [one.memory_full_info() for one in server.family().values()]
        return {
            "time to ready, s": ready,
            "resident memory, MB": sum(one.rss for one in memory) / _MB,
            "with shared pages counted once, MB": sum(one.pss for one in memory) / _MB,
            "idle CPU, % of a core": (server.cpu_seconds() - cpu) / seconds * 200,
        }


if __name__ == "__main__":
    main()
