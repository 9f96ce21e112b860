"""How long a dead worker's games take to answer again: `python -m benchmarks.failover`.

A round strikes a game worker, sends a command to every open game through the retrying client, and
takes the time until the last is answered. Exit 1 if any round misses the target.
"""

import argparse
import asyncio
import random
import signal
import statistics
import sys
import tempfile
import time
from asyncio.subprocess import DEVNULL, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from benchmarks import rig
from fivefold.client import Client
from fivefold.store import leases
from fivefold.store.opening import Store, StoreSettings, open_store

TARGET_SECONDS = 5

_ONE_OF_TWO = {
    "one of two workers is stopped (SIGTERM)": signal.SIGTERM,
    "one of two workers is killed (SIGKILL)": signal.SIGKILL,
    "one of two workers hangs (SIGSTOP)": signal.SIGSTOP,
}


class Bench:
    def __init__(self, server: rig.Server, store: Store, client: Client, games: list[str]) -> None:
        self._server, self._store, self._client, self._games = server, store, client, games
        self._rounds = 0

    async def all_answer(self) -> float:
        self._rounds += 1
        began, held = time.monotonic(), [self._rounds % 5]
        await asyncio.gather(*(self._client.hold(game, held) for game in self._games))
        return time.monotonic() - began

    async def kill_the_only_worker(self) -> float:
        await self._at_work(1)
        self._server.family()["game"].kill()
        return await self.all_answer()

    async def strike_one_of_two(self, how: signal.Signals) -> float:
        async with self._second_worker() as worker:
            worker.send_signal(how)
            return await self.all_answer()

    @asynccontextmanager
    async def _second_worker(self) -> AsyncIterator[Process]:
        await self._at_work(1)
        command = ("-m", "fivefold_ops", "game", "--redis-url", self._server.store_url)
        worker = await asyncio.create_subprocess_exec(sys.executable, *command, stderr=DEVNULL)
        try:
            await self._at_work(2)
            yield worker
        finally:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()

    async def _at_work(self, workers: int) -> None:
        async with asyncio.timeout(60):
            while len(await leases.workers(self._store, "game")) != workers:
                await asyncio.sleep(0.05)
        # Each has taken its share by then, and the fault falls anywhere between two heartbeats.
        await asyncio.sleep(leases.HEARTBEAT_SECONDS * (3 + random.random()))
        await self.all_answer()


async def measure(server: rig.Server, size: int, rounds: int) -> dict[str, list[float]]:
    async with open_store(StoreSettings(server.store_url)) as store, Client(server.url) as client:
        await client.join_as_guest()
        started = await asyncio.gather(*(client.start("general") for _ in range(size)))
        await asyncio.gather(*(client.roll(game.id) for game in started))
        bench = Bench(server, store, client, [game.id for game in started])
        times = {"no fault": [await bench.all_answer() for _ in range(rounds)]}
        for name, how in _ONE_OF_TWO.items():
            times[name] = [await bench.strike_one_of_two(how) for _ in range(rounds)]
        alone = [await bench.kill_the_only_worker() for _ in range(rounds)]
        return times | {"the only worker is killed, and `up` starts another": alone}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="open games (default: 200)")
    parser.add_argument("--rounds", type=int, default=5, help="for each fault (default: 5)")
    given = parser.parse_args()
    if min(given.games, given.rounds) < 1:
        parser.error("--games and --rounds must be at least 1")
    with tempfile.TemporaryDirectory() as folder, rig.fivefold(Path(folder, "data")) as server:
        times = asyncio.run(measure(server, given.games, given.rounds))
    rig.show(
        f"Seconds until all {given.games:,} games have answered (target: {TARGET_SECONDS})",
        ["fault", "median", f"worst of {given.rounds}"],
        [[name, statistics.median(some), max(some)] for name, some in times.items()],
    )
    return int(max(map(max, times.values())) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
