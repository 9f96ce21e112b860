"""Many dashboards on one gateway: `python -m benchmarks.subscribers`."""

import argparse
import resource
import tempfile
from pathlib import Path

from benchmarks import rig
from benchmarks.rig import Server, percentile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subscribers", type=int, default=5000, help="half SSE, half WebSocket")
    parser.add_argument("--seconds", type=float, default=20, help="a game ends in each")
    given = parser.parse_args()
    rig.install()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))

    counts = (max(2, given.subscribers // 100), given.subscribers)
    columns = [_measure(count, given.seconds) for count in counts]
    rig.show(
        "Subscribers of one board, beside one playing client",
        ["", *(f"{count:,}" for count in counts)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )


def _measure(subscribers: int, seconds: float) -> dict[str, float]:
    job = {"clients": 1, "seconds": seconds, "finishes": max(1, int(seconds))}
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.fivefold(Path(folder, "data")) as server,
        rig.loading(server, "play", **job, dashboards=subscribers) as samples,
    ):
        return {
            "changes that reached every subscriber": len(samples.dashboards),
            "last move to the last subscriber, p50, ms": percentile(samples.dashboards, 50),
            "last move to the last subscriber, worst, ms": max(samples.dashboards),
            "times the board was read and encoded": _board_reads(server),
            "the player's command p99, ms": percentile(samples.commands, 99),
            "Redis connections, all services": server.store_info("clients")["connected_clients"],
            "gateway memory, MB": server.family()["gateway"].memory_info().rss / 1e6,
        }


def _board_reads(server: Server) -> int:
    """Every read of a board counts its rows once, and nothing else here counts any."""
    return int(server.store_info("commandstats")["cmdstat_zcard"]["calls"])


if __name__ == "__main__":
    main()
