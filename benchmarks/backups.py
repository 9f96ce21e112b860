"""What a backup into a folder costs after a few new games, with a short and a long history."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import rig
from benchmarks.filling import fill, new_guests
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow


class _Cost(NamedTuple):
    """Of one whole command, with its start."""

    seconds: float
    cpu_seconds: float
    size: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000, help="the short one has a tenth")
    parser.add_argument("--new", type=int, default=100, help="games before each later backup")
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    sizes = (given.games // 10, given.games)
    short, long = (asyncio.run(_measure(games, given)) for games in sizes)
    rows = [[name, short[name], long[name], long[name] / short[name]] for name in short]
    title = f"Backups with {given.players:,} players and {given.new:,} new games before each"
    rig.show(title, ["", *(f"{games:,} games" for games in sizes), "ratio"], rows)


async def _measure(games: int, given: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        data, folder = Path(name) / "data", Path(name) / "backups"
        async with borrow(data, None, create=True) as url:

            async def back_up_after(count: int) -> _Cost:
                archive = Folder(data).archive_url
                await asyncio.to_thread(
                    fill, url, count, guests=players, archive_url=archive, project=False
                )
                return await asyncio.to_thread(_back_up, data, folder)

            players = new_guests(given.players)
            first = await back_up_after(games)
            later = [await back_up_after(given.new) for _ in range(given.rounds)]
    return {
        "the first, seconds": first.seconds,
        "the first, MB": first.size / 1e6,
        "a later one, seconds": median(one.seconds for one in later),
        "a later one, CPU seconds": median(one.cpu_seconds for one in later),
        "a later one, KB": median(one.size for one in later) / 1e3,
    }


def _back_up(data: Path, folder: Path) -> _Cost:
    words = ("backup", "--into", str(folder), "--data", str(data), "--json")
    began, cpu = time.monotonic(), sum(os.times()[2:4])
    printed = subprocess.check_output([sys.executable, "-m", "fivefold_ops", *words])
    seconds, cpu = time.monotonic() - began, sum(os.times()[2:4]) - cpu
    return _Cost(seconds, cpu, json.loads(printed)["added_bytes"])


if __name__ == "__main__":
    main()
