"""A month's board as it stood, and moves beside such reads: `python -m benchmarks.past_boards`."""

import argparse
import asyncio
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean, median

import httpx
import psutil

from benchmarks import rig
from benchmarks.fairness import Load, Player, crowd
from benchmarks.filling import fill
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow
from tests.support.processes import Service, is_ready
from tests.support.waiting import until

READ_TARGET_MS, COMMAND_TARGET = 1000, 1.5

_RULES = "general"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000, help="full cards, five to a player")
    parser.add_argument("--clients", type=int, default=20, help="that read past boards")
    parser.add_argument("--seconds", type=float, default=2, help="of moves, for each figure")
    parser.add_argument("--no-archive", action="store_true", help="keep all the games in Redis")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_on_a_store(Path(folder), parser.parse_args()))


async def _on_a_store(folder: Path, given: argparse.Namespace) -> None:
    async with borrow(folder / "data", None, create=True) as url:
        await asyncio.to_thread(_run, folder, url, given)


def _run(folder: Path, url: str, given: argparse.Namespace) -> None:
    archive = None if given.no_archive else Folder(folder / "data").archive_url
    fill(url, given.games, rules=_RULES, archive_url=archive)
    store = ("--redis-url", url, "--archive-url", archive or "off")
    # No ranking service runs, since it would spend minutes on building the named boards.
    with Service(folder, "game", *store), Service(folder, "gateway", *store) as gateway:
        until(lambda: is_ready(gateway.url), what="the gateway to be ready")
        asyncio.run(_connected(gateway, given))


async def _connected(gateway: Service, given: argparse.Namespace) -> None:
    async with httpx.AsyncClient(base_url=gateway.url, timeout=60, trust_env=False) as client:
        await _measure(Player(client, pause=0), psutil.Process(gateway.process.pid), given)


async def _measure(player: Player, gateway: psutil.Process, given: argparse.Namespace) -> None:
    at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    month, all_time = (f"/v1/rankings/{_RULES}/{one}?at={at}" for one in ("current", "all-time"))
    await player.register("player")
    live = await player.call(f"/v1/rankings/{_RULES}/current")

    async def read(path: str) -> list[float]:
        """How long it takes, and the gateway's CPU time."""
        began, cpu = time.perf_counter(), sum(gateway.cpu_times()[:2])
        board = await player.call(path)
        took, cpu = time.perf_counter() - began, sum(gateway.cpu_times()[:2]) - cpu
        assert (board["total"], board["items"]) == (live["total"], live["items"])
        return [1000 * took, 1000 * cpu]

    async def moves() -> list[float]:
        return [await player.over_websocket(given.seconds), await player.over_http(given.seconds)]

    first, later = await read(month), [await read(month) for _ in range(20)]
    rig.show(
        f"A past board of {given.games:,} games and {live['total']:,} players"
        f" (target: {READ_TARGET_MS:,} ms)",
        ["read", "ms", "gateway CPU, ms"],
        [["the first", *first], ["a later one", *map(mean, zip(*later, strict=True))]],
    )

    quiet = [await moves()]
    # The board of all time has the same games, and this gateway has yet to read them.
    reading, beside_first = asyncio.create_task(read(all_time)), list[float]()
    while not beside_first or not reading.done():
        beside_first.append(await player.over_websocket(given.seconds / 10))
    await reading
    async with crowd(str(player.client.base_url), Load(month), given.clients) as replies:
        beside_crowd = await moves()
    quiet.append(await moves())
    assert replies["statuses"].keys() == {"200"}, replies["statuses"]
    socket, http = map(min, zip(*quiet, strict=True))
    rig.show(
        f"A command's p50 in ms, and times quiet (target: {COMMAND_TARGET})",
        ["beside", "WebSocket", "×", "HTTP", "×"],
        [
            ["nothing", socket, "", http, ""],
            ["a first read", median(beside_first), median(beside_first) / socket, "", ""],
            [
                f"{given.clients} clients",
                beside_crowd[0],
                beside_crowd[0] / socket,
                beside_crowd[1],
                beside_crowd[1] / http,
            ],
        ],
    )


if __name__ == "__main__":
    main()
