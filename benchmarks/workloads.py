"""Moves over HTTP beside a bare route, and watched duels beside boardgame.io.

`python -m benchmarks.workloads`. See docs/operators/performance.md.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import rig

_BARE_ROUTE = [sys.executable, "-m", "benchmarks.bare_route"]
_PEERS = {
    "http": lambda folder: rig.peer("bare route", _BARE_ROUTE, folder),
    "duels": rig.boardgame,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=_PEERS, default=list(_PEERS))
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=5, help="of each round")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    rig.install()
    with tempfile.TemporaryDirectory() as folder, rig.fivefold(Path(folder, "data")) as site:
        for part in given.parts:
            ours, theirs = [], []
            for _ in range(given.rounds):
                ours.append(rig.load(site, part, clients=given.clients, seconds=given.seconds))
                with _PEERS[part](Path(folder)) as peer:
                    rig.load(peer, part, clients=given.clients, seconds=given.seconds / 4)
                    theirs.append(
                        rig.load(peer, part, clients=given.clients, seconds=given.seconds)
                    )
            rig.compare(f"{part}, {given.clients} clients", ours, theirs, peer.name)


if __name__ == "__main__":
    main()
