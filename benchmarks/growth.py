"""What history costs: `python -m benchmarks.growth`. See docs/operators/performance.md."""

import argparse
import asyncio
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from statistics import median

import redis

from benchmarks import rig
from benchmarks.filling import fill
from benchmarks.rig import Server, percentile
from fivefold import times
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow
from tests.support.processes import fivefold_json
from tests.support.waiting import until

_PARTS = ("weight", "small", "history")
_AT_ONCE = {"FIVEFOLD_ARCHIVE_AFTER": "0"}
_PLAYERS = 200
_PATHS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--games", type=int, default=1_000_000, help="beside a hundredth of it")
    parser.add_argument("--played", type=int, default=20_000, help="through the gateway")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=1, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    rig.install()
    with tempfile.TemporaryDirectory() as scratch:
        if "weight" in given.parts:
            _weigh(Path(scratch), max(1, given.played // 5))
        if "small" in given.parts:
            _play_in_little_memory(Path(scratch, "small"), given.played)
        if "history" in given.parts:
            _compare_histories(Path(scratch), given)


def _weigh(scratch: Path, games: int) -> None:
    """The same players play twice, so that the second time adds only what grows with games."""
    rows = []
    for name, settings in {"archived": _AT_ONCE, "kept in Redis": {}}.items():
        data, weights = scratch / name, []
        with rig.fivefold(data, settings) as server:
            tokens = [server.guest() for _ in range(min(games, _PLAYERS))]
            for _ in range(2):
                rig.load(server, "finish", tokens=tokens, games=games)
                until(lambda: not server.metric("fivefold_subscription_lag"), 120)
                if settings:
                    until(lambda: not server.metric("fivefold_archive_waiting"), 120)
                weights.append((server.stored_bytes(), _archive_bytes(data)))
        rows.append(
            [name, *((late - early) // games for early, late in zip(*weights, strict=True))]
        )
    title = f"Bytes for each of {games:,} solo games of 80 events, played through the gateway"
    rig.show(title, ["", "Redis", "archive"], rows)


def _play_in_little_memory(data: Path, games: int) -> None:
    """The load generator fails on any refusal."""
    with rig.fivefold(data, {"FIVEFOLD_MAX_MEMORY": "32MB"}) as server:
        tokens = [server.guest() for _ in range(min(games, _PLAYERS))]
        played = rig.load(server, "finish", tokens=tokens, games=games).games
        peak = server.store_info("memory")["used_memory_peak"] / 1e6
        command = [sys.executable, "-m", "fivefold_ops", "audit", "--json", "--data", str(data)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    rows = [[played, peak, report["games"], len(report["findings"])]]
    rig.show("With --max-memory 32MB", ["games played", "peak MB", "audited", "findings"], rows)


def _compare_histories(scratch: Path, given: argparse.Namespace) -> None:
    sizes = (max(1, given.games // 100), given.games)
    folders = [scratch / f"{side}-{size}" for side, size in enumerate(sizes)]
    for data, size in zip(folders, sizes, strict=True):
        asyncio.run(_fill_archive(data, size, players=max(1, sizes[0] // 20)))
    restarts = [[_restart_seconds(data) for data in folders] for _ in range(given.rounds)]
    with ExitStack() as stack:
        servers = [stack.enter_context(rig.fivefold(data)) for data in folders]
        live = [_live_games(server, min(sizes[0], _PATHS)) for server in servers]
        rounds = [
            [
                _figures(server, Folder(data), paths, given) | {"restart, s": seconds}
                for server, data, paths, seconds in zip(servers, folders, live, both, strict=True)
            ]
            for both in restarts
        ]
    rows = []
    for name in rounds[0][0]:
        few, many = (median(both[side][name] for both in rounds) for side in (0, 1))
        rows.append([name, few, many, many / few])
    head = ["", *(f"{size:,}" for size in sizes), "ratio"]
    rig.show("Archived games, medians of the rounds", head, rows)


async def _fill_archive(data: Path, games: int, players: int) -> None:
    async with borrow(data, None, create=True) as url:
        await asyncio.to_thread(
            fill,
            url,
            games,
            players=players,
            rules="yahtzee",
            archive_url=Folder(data).archive_url,
            whole_one_in=20,
        )
        # A restart reads the journal, so both begin with none. Redis rewrites it at 64 MB.
        with redis.Redis.from_url(url) as store:
            until(lambda: not store.info("persistence")["aof_rewrite_in_progress"], 120)
            store.bgrewriteaof()
            until(lambda: not store.info("persistence")["aof_rewrite_in_progress"], 120)


def _restart_seconds(data: Path) -> float:
    began = time.monotonic()
    with rig.fivefold(data):
        return time.monotonic() - began


def _live_games(server: Server, count: int) -> list[str]:
    fill(server.store_url, count, rules="yahtzee")
    with redis.Redis.from_url(server.store_url, decode_responses=True) as store:
        return [f"/v1/games/{key.rpartition(':')[2]}" for key in store.scan_iter("*:game:*", 1000)]


def _figures(
    server: Server, folder: Folder, live: list[str], given: argparse.Namespace
) -> dict[str, float]:
    # Other games each round, so that none is warm from the last.
    games = _ask(folder, f"SELECT id FROM games WHERE version > 3 ORDER BY random() LIMIT {_PATHS}")
    players = _ask(folder, f"SELECT DISTINCT player FROM seats LIMIT {_PATHS}")
    jobs: dict[str, tuple[str, dict[str, object]]] = {
        "command, 1 client": ("play", {"clients": 1}),
        f"command, {given.clients} clients": ("play", {"clients": given.clients}),
        "live game": ("read", {"paths": live}),
        "archived game": ("read", {"paths": [f"/v1/games/{game}" for (game,) in games]}),
        "page of 10 games": (
            "read",
            {"paths": [f"/v1/players/{player}/games?limit=10" for (player,) in players]},
        ),
    }
    operator = {"Authorization": f"Bearer {_operator_token(folder.root)}"}
    moments = _ask(folder, f"SELECT opened_at FROM games ORDER BY random() LIMIT {_PATHS}")
    for name, queries in {
        "an operator's search by player": [f"player={player}" for (player,) in players],
        "an operator's search by time": [f"until={times.to_text(int(at))}" for (at,) in moments],
    }.items():
        paths = [f"/v1/admin/games?limit=10&{query}" for query in queries]
        jobs[name] = ("read", {"paths": paths, "headers": operator})
    figures = {}
    for name, (job, details) in jobs.items():
        samples = rig.load(server, job, seconds=given.seconds, **details)
        figures[f"{name}, p50, ms"] = percentile(samples.commands, 50)
    for name in ("gateway", "game", "ranking", "store"):
        figures[f"{name} memory, MB"] = server.family()[name].memory_info().rss / 1e6
    return figures


@cache
def _operator_token(data: Path) -> str:
    adding = ("operator", "add", "benchmark", "--role", "auditor", "--data", data)
    return str(fivefold_json(*adding)["token"])


def _ask(folder: Folder, query: str) -> list[tuple[str]]:
    with closing(sqlite3.connect(folder.archive)) as archive:
        return archive.execute(query).fetchall()


def _archive_bytes(data: Path) -> int:
    if not Folder(data).archive.exists():
        return 0
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(_ask(Folder(data), query)[0][0])


if __name__ == "__main__":
    main()
