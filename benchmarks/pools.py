"""Many players join one pool at once: `python -m benchmarks.pools`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import rig


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, nargs="+", default=[2000, 20_000])
    rows = []
    for players in parser.parse_args().players:
        with tempfile.TemporaryDirectory() as folder, rig.fivefold(Path(folder, "data")) as server:
            guests = rig.load(server, "guests", players=players)
            joined = rig.load(server, "search", players=players)
        began, each = max(joined.from_events) / 1000, joined.cpu_seconds / players * 1000
        rows.append([players, began, joined.seconds, each, guests.seconds])
    head = ["players", "all playing, s", "all told, s", "CPU for each, ms", "as many new guests, s"]
    rig.show("Joining one pool over HTTP", head, rows)


if __name__ == "__main__":
    main()
