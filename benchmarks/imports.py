"""An older site's players and results are imported beside play: `python -m benchmarks.imports`."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import bcrypt
import psutil

from benchmarks import rig
from benchmarks.rig import Server, percentile
from tests.support.tables import share_tables

TARGET_SECONDS, TARGET_MB = 600, 500

_SPAN = timedelta(days=5 * 365)
_PAUSE_SECONDS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=50_000)
    parser.add_argument("--results", type=int, default=1_000_000, help="over five years")
    parser.add_argument("--seconds", type=float, default=2, help="of each round of commands")
    given = parser.parse_args()
    rig.install()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        players, results = folder / "players.csv", folder / "results.csv"
        with players.open("w") as one, results.open("w") as other:
            one.writelines(_players(given.players))
            other.writelines(_results(given.players, given.results))
        with rig.fivefold(share_tables(folder / "data")) as server:
            _measure(server, folder, given)


def _players(count: int) -> Iterator[str]:
    old_hash = bcrypt.hashpw(b"five of a kind", bcrypt.gensalt(4)).decode()
    yield "id,name,email,password_hash,joined\n"
    for number in range(count):
        yield f"{number},Player {number},player{number}@example.com,{old_hash},2015-06-01\n"


def _results(players: int, count: int) -> Iterator[str]:
    """In no order, and spread evenly over the players, which gives the largest boards."""
    draw, now = random.Random(1), datetime.now(UTC)
    yield "player,rules,score,finished\n"
    for _ in range(count):
        rules, finished = draw.choice(("general", "yahtzee")), now - _SPAN * draw.random()
        yield f"{draw.randrange(players)},{rules},{draw.randint(90, 300)},{finished:%F %T}\n"


def _measure(server: Server, folder: Path, given: argparse.Namespace) -> None:
    def play() -> list[float]:
        return rig.load(server, "play", clients=1, seconds=given.seconds).commands

    def play_until_done() -> list[float]:
        commands = play()
        while not done.wait(_PAUSE_SECONDS):
            commands += play()
        return commands

    quiet, done, stored = play(), threading.Event(), server.stored_bytes()
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(play_until_done)
        try:
            steps = {
                "players": _run(server, folder, "import", "players", folder / "players.csv"),
                "results": _run(server, folder, "import", "results", folder / "results.csv"),
                "catching up": _run(server, folder, "status", "--wait"),
            }
            seconds = sum(step["seconds"] for step in steps.values())
            steps["results again"] = _run(
                server, folder, "import", "results", folder / "results.csv"
            )
        finally:
            done.set()
    assert [step["rows"] for step in steps.values()] == [given.players, given.results, 0, 0]
    head = ["seconds", "rows", "its peak, MB", "Redis's peak, MB", "ranking's peak, MB"]
    rig.show(
        f"{given.players:,} players and {given.results:,} results are on the boards in"
        f" {seconds:,.0f} seconds (target: {TARGET_SECONDS} seconds and {TARGET_MB} MB)",
        ["step", *head],
        [[name, *(step[figure] for figure in head)] for name, step in steps.items()],
    )
    archive = sum(one.stat().st_size for one in (folder / "data").rglob("*.sqlite3"))
    left = [(server.stored_bytes() - stored) / 1e6, archive / 1e6]
    rig.show("What they take afterwards", ["Redis, MB", "the archive, MB"], [left])
    rig.show(
        "One player's commands",
        ["beside", "p50, ms", "p99, ms"],
        [
            [name, percentile(commands, 50), percentile(commands, 99)]
            for name, commands in (("nothing", quiet), ("the imports", playing.result()))
        ],
    )


def _run(server: Server, folder: Path, *words: object) -> dict[str, float]:
    command = [sys.executable, "-m", "fivefold_ops", *words, "--json", "--data", folder / "data"]
    began, peaks, family = time.monotonic(), Counter[str](), server.family()
    with (
        tempfile.TemporaryFile() as printed,
        psutil.Popen(list(map(str, command)), stdout=printed) as process,
    ):
        watched = {"its": process, "Redis's": family["store"], "ranking's": family["ranking"]}
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = {name: one.memory_info().rss / 1e6 for name, one in watched.items()}
                peaks |= Counter({f"{name} peak, MB": size for name, size in sizes.items()})
            time.sleep(0.1)
        printed.seek(0)
        report = json.load(printed)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, [*words, report])
    return {"seconds": time.monotonic() - began, "rows": report.get("imported", 0), **peaks}


if __name__ == "__main__":
    main()
