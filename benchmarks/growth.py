"""What stored games cost: `python -m benchmarks.growth`. See docs/operators/performance.md."""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks import rig
from benchmarks.filling import fill
from benchmarks.rig import Server, percentile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000, help="compared with a tenth of it")
    parser.add_argument("--played", type=int, default=4000, help="games played to weigh one")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=2, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    rig.install()

    rig.show(
        f"Store memory, over {given.played:,} solo games of 80 events played through the gateway",
        ["games by each player", "bytes of used_memory per game"],
        [[each, _weigh(given.played, max(1, given.played // each))] for each in (20, 5, 1)],
    )

    sizes = (given.games // 10, given.games)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = [stack.enter_context(rig.fivefold(folder / str(size))) for size in sizes]
        for server, size in zip(servers, sizes, strict=True):
            fill(server.store_url, size, throws=3, rules="yahtzee")
        rounds = [
            [_figures(server, given.clients, given.seconds) for server in servers]
            for _ in range(given.rounds)
        ]
    rows = []
    for name in rounds[0][0]:
        few, many = (median(both[side][name] for both in rounds) for side in (0, 1))
        rows.append([name, few, many, many / few])
    rig.show("Stored games, medians of the rounds", ["", *(f"{n:,}" for n in sizes), "ratio"], rows)


def _weigh(games: int, players: int) -> int:
    """Everything counts: events, logs, accounts, boards, profiles and lists."""
    with tempfile.TemporaryDirectory() as folder, rig.fivefold(Path(folder, "data")) as server:
        before = server.store_info("memory")["used_memory"]
        played = rig.load(server, "finish", players=players, games=games).games
        return int(server.store_info("memory")["used_memory"] - before) // played


def _figures(server: Server, clients: int, seconds: float) -> dict[str, float]:
    board = f"{server.url}/v1/rankings/yahtzee/current?limit=100"
    figures = {}
    for name, samples in {
        "command, 1 client": rig.load(server, "play", clients=1, seconds=seconds),
        f"command, {clients} clients": rig.load(server, "play", clients=clients, seconds=seconds),
        "board of 100 rows": rig.load(server, "read", url=board, seconds=seconds),
    }.items():
        figures[f"{name}, p50, ms"] = percentile(samples.commands, 50)
        figures[f"{name}, p99, ms"] = percentile(samples.commands, 99)
    for name in ("gateway", "game", "ranking", "store"):
        figures[f"{name} memory, MB"] = server.family()[name].memory_info().rss / 1e6
    return figures


if __name__ == "__main__":
    main()
