"""A first mirror of a long history: its time and memory, and commands beside it."""

import argparse
import asyncio
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks import rig
from benchmarks.filling import fill
from benchmarks.rig import Server, percentile
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow
from tests.support.tables import share_tables
from tests.support.waiting import until

_LONGEST_SECONDS = 130


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=2, help="of each round of commands")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    rig.install()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asyncio.run(_fill_archive(share_tables(folder / "data"), given.games))
        with rig.fivefold(folder / "data") as server:
            _copy_all(server, folder / "whole.sqlite3", given.games)
            _play_beside(server, folder, given.rounds, given.seconds)


async def _fill_archive(data: Path, games: int) -> None:
    async with borrow(data, None, create=True) as url:
        await asyncio.to_thread(
            fill, url, games, rules="general", archive_url=Folder(data).archive_url
        )


def _copy_all(server: Server, file: Path, games: int) -> None:
    def work() -> list[float]:
        reads = server.store_info("stats")["total_commands_processed"]
        return [sum(server.family()["gateway"].cpu_times()[:2]) * 1e6, reads]

    before, began, memory, cpu = work(), time.monotonic(), [], 0.0
    with _mirroring(server, file, "--once") as mirror:
        while mirror.poll() is None and time.monotonic() - began < _LONGEST_SECONDS:
            with suppress(psutil.Error):
                memory.append(mirror.memory_info().rss / 1e6)
                cpu = sum(mirror.cpu_times()[:2])
            time.sleep(0.1)
    seconds = time.monotonic() - began
    gateway, reads = ((late - early) / games for early, late in zip(before, work(), strict=True))
    rows = [
        ["games copied", _games_in(file)],
        ["seconds", seconds],
        ["the mirror's peak memory in its first quarter, MB", max(memory[: len(memory) // 4 + 1])],
        ["the mirror's peak memory, MB", max(memory)],
        ["the mirror's CPU for each game, µs", cpu * 1e6 / games],
        ["the gateway's CPU for each game, µs", gateway],
        ["Redis commands for each game", reads],
        ["bytes for each game", file.stat().st_size // games],
    ]
    rig.show(f"A first mirror of {games:,} archived games, into SQLite", ["", "figure"], rows)


def _play_beside(server: Server, folder: Path, rounds: int, seconds: float) -> None:
    def p50() -> float:
        return percentile(rig.load(server, "play", clients=1, seconds=seconds).commands, 50)

    quiet, beside, rates = [], [], []
    for number in range(rounds):
        quiet.append(p50())
        file = folder / f"{number}.sqlite3"
        with _mirroring(server, file):
            copied, began = until(lambda file=file: _games_in(file), 60), time.monotonic()
            beside.append(p50())
            rates.append((_games_in(file) - copied) / (time.monotonic() - began))
    row = [median(quiet), median(beside), median(beside) / median(quiet), median(rates)]
    head = ["quiet p50, ms", "p50 beside it, ms", "ratio", "games mirrored per second"]
    rig.show("One player's commands beside a first mirror, medians of the rounds", head, [row])


@contextmanager
def _mirroring(server: Server, file: Path, *flags: str) -> Iterator[psutil.Popen]:
    words = ("mirror", server.url, "--into", f"sqlite:{file}", "--log-level", "warning", *flags)
    command = [sys.executable, "-m", "fivefold_ops", *words]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as mirror:
        try:
            yield mirror
        finally:
            if mirror.poll() is None:
                mirror.terminate()


def _games_in(file: Path) -> int:
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as mirror:
        return int(mirror.execute("SELECT count(*) FROM games").fetchone()[0])
    return 0


if __name__ == "__main__":
    main()
