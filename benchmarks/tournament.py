"""A large Swiss starts its rounds while others play: `python -m benchmarks.tournament`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import rig
from benchmarks.rig import percentile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--clients", type=int, nargs="+", default=[20, 200], help="who play beside")
    given, rows = parser.parse_args(), []
    for clients in given.clients:
        with (
            tempfile.TemporaryDirectory() as folder,
            rig.fivefold(Path(folder, "data"), {"FIVEFOLD_CAPTCHA": "off"}) as server,
        ):
            sizes = {"players": given.players, "rounds": given.rounds, "clients": clients}
            found = rig.load(server, "tournament", **sizes)
        usual, meanwhile = percentile(found.usual, 99), percentile(found.commands, 99)
        rows.append([clients, max(found.from_events) / 1000, usual, meanwhile, meanwhile / usual])
    head = ["other clients", "slowest round, s", "usual p99, ms", "p99 meanwhile, ms", "ratio"]
    rig.show(f"Pairing and starting a round for {given.players:,} players", head, rows)


if __name__ == "__main__":
    main()
