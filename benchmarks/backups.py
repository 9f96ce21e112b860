"""What a backup into a folder costs after a few new games, with a short and a long history."""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import rig
from benchmarks.filling import fill, new_guests
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow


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

            async def back_up_after(count: int) -> tuple[float, int]:
                archive = Folder(data).archive_url
                await asyncio.to_thread(
                    fill, url, count, guests=players, archive_url=archive, project=False
                )
                return await asyncio.to_thread(_back_up, data, folder)

            players = new_guests(given.players)
            first = await back_up_after(games)
            later = [await back_up_after(given.new) for _ in range(given.rounds)]
    return {
        "the first, seconds": first[0],
        "the first, MB": first[1] / 1e6,
        "a later one, seconds": median(seconds for seconds, _ in later),
        "a later one, KB": median(size for _, size in later) / 1e3,
    }


def _back_up(data: Path, folder: Path) -> tuple[float, int]:
    """Returns the whole command's time, and the bytes that it has added."""
    words = ("backup", "--into", str(folder), "--data", str(data), "--json")
    began = time.monotonic()
    printed = subprocess.check_output([sys.executable, "-m", "fivefold_ops", *words])
    return time.monotonic() - began, json.loads(printed)["added_bytes"]


if __name__ == "__main__":
    main()
