"""How an audit scales, and replay beside `eventsourcing`: `python -m benchmarks.audit`.

It exits with 1 on a miss. Sizes under 10,000 games only show that it runs.
"""

import argparse
import asyncio
import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple
from uuid import UUID

import psutil
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.filling import fill
from fivefold.features.games import events, history, snapshot
from fivefold.features.games.state import fold
from fivefold.migrations.running import migrate
from fivefold.runtime import process
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ops.cli import runner
from fivefold_ranking.rebuild import rebuild
from tests.support import release
from tests.support.processes import COMMAND, environment
from tests.support.redis_server import RedisServer

SPEED_UP = 5
SLACK = 1.3
"""Time for each game, and peak memory, may grow by this much from the smallest size."""
JUDGED_FROM = 10_000

_GAMES_PER_READ = 100


class Replay(NamedTuple):
    events: int
    points: int
    seconds: float
    cpu: float


class Audited(NamedTuple):
    games: int
    events: int
    seconds: float
    cpu: float
    peak: int


class PeerGame(Aggregate):
    """The same events and the same fold, as that package's documentation writes an aggregate."""

    def __init__(self, rules: str, player: str, commitment: str) -> None:
        self.rules, self.player, self.commitment = rules, player, commitment
        self.card: dict[str, int] = {}
        self.total = self.throws = 0
        self.dice: list[int] = []
        self.held: list[int] = []

    @event("DiceRolled")
    def roll(self, throw: int, entropy: str, dice: list[int]) -> None:
        self.dice = dice
        self.throws += 1

    @event("DiceHeld")
    def hold(self, positions: list[int]) -> None:
        self.held = positions

    @event("BoxScored")
    def score(self, box: str, points: int, upper_bonus: int, extra_bonus: int) -> None:
        self.card[box] = points
        self.total += points + upper_bonus + extra_bonus
        self.throws, self.dice, self.held = 0, [], []

    @event("GameFinished")
    def finish(self, seed: str, digest: str) -> None:
        self.seed = seed


def _peer(database: Path) -> Application:
    return Application(
        {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(database)}
    )


async def _histories(settings: StoreSettings) -> AsyncIterator[tuple[str, list[events.Event]]]:
    """Every game, found in the log and read as the audit reads it."""
    async with open_store(settings, patience=60) as store:
        for partition in range(store.partitions):
            moment = await snapshot.take_snapshot(store, partition)
            listings = [one async for one in snapshot.walk_games(store, moment, print)]
            for start in range(0, len(listings), _GAMES_PER_READ):
                stored = await snapshot.read_games(store, listings[start : start + _GAMES_PER_READ])
                for game, found in stored.items():
                    yield game, history.decode_events(game, found.entries)


async def _copy_to_peer(settings: StoreSettings, database: Path) -> list[UUID]:
    peer, copies, names = _peer(database), [], []
    async for _, (opening, *moves) in _histories(settings):
        game = PeerGame(opening.rules, opening.players[0], opening.commitment.hex())
        for move in moves:
            if isinstance(move, events.DiceRolled):
                game.roll(move.throw, events.unpack_entropy(move.entropy), list(move.dice))
            elif isinstance(move, events.DiceHeld):
                game.hold(list(move.positions))
            elif isinstance(move, events.BoxScored):
                game.score(move.box, move.points, move.upper_bonus, move.extra_bonus)
            else:
                game.finish(move.seed.hex(), move.digest.hex())
        names.append(game.id)
        copies.append(game)
        if len(copies) == _GAMES_PER_READ:
            peer.save(*copies)
            copies.clear()
    peer.save(*copies)
    return names


def _copy(settings: StoreSettings, database: Path) -> list[UUID]:
    return asyncio.run(_copy_to_peer(settings, database))


def _timed(work: Callable[[], tuple[int, int]]) -> Replay:
    began, cpu = time.perf_counter(), time.process_time()
    return Replay(*work(), time.perf_counter() - began, time.process_time() - cpu)


def _replay_ours(settings: StoreSettings) -> Replay:
    async def replay() -> tuple[int, int]:
        count = points = 0
        async for game, stored in _histories(settings):
            count += len(stored)
            points += fold(game, stored).seats[0].total
        return count, points

    return _timed(lambda: runner.run(replay()))


def _replay_peer(database: Path, names: list[UUID]) -> Replay:
    peer = _peer(database)
    process.collect_rarely()

    def replay() -> tuple[int, int]:
        count = points = 0
        for game in map(peer.repository.get, names):
            count += game.version
            points += game.total
        return count, points

    return _timed(replay)


def _in_a_process(work: Callable, *args: object):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def compare(server: RedisServer, settings: StoreSettings, folder: Path, games: int) -> float:
    database, redis = folder / "peer.sqlite", psutil.Process(server.process.pid)
    names = _in_a_process(_copy, settings, database)
    before = sum(redis.cpu_times()[:2])
    ours = _in_a_process(_replay_ours, settings)
    ours = ours._replace(cpu=ours.cpu + sum(redis.cpu_times()[:2]) - before)
    peer = _in_a_process(_replay_peer, database, names)
    if ours[:2] != peer[:2]:
        sys.exit(f"The replays disagree: {ours} and {peer}")
    print(f"Loading and folding {games:,} games ({ours.events:,} events), one process each:")
    for name, one in (("Fivefold", ours), ("eventsourcing on SQLite", peer)):
        print(f"  {name:24}{one.events / one.seconds:10,.0f} events/s, {one.cpu:6.1f} s of CPU")
    print(
        f"  {peer.seconds / ours.seconds:.1f} times as fast; {peer.cpu / ours.cpu:.1f} times"
        f" by CPU, with Redis's own counted (target: {SPEED_UP})",
        flush=True,
    )
    return peer.seconds / ours.seconds


def audit(settings: StoreSettings, variables: dict[str, str] | None = None) -> Audited:
    """Runs the real command. Its memory is that of all its processes together."""
    began, before, peak = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN), 0
    command = [*COMMAND, "audit", "--redis-url", settings.url, "--json"]
    command += ["--archive-url", settings.archive_url] if settings.archive_url else []
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, env=environment(variables))
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
            time.sleep(0.1)
        output.seek(0)
        report = json.load(output)
    if not report.get("ok"):
        sys.exit(f"The audit failed: {report}")
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    done = Audited(report["games"], report["events"], seconds, cpu, peak)
    print(
        f"Full audit of {done.games:,} games: {seconds:.1f} s ({cpu:.1f} s of CPU),"
        f" {done.games / seconds:,.0f} games/s, {done.events / seconds:,.0f} events/s,"
        f" peak {peak / 1e6:.0f} MB",
        flush=True,
    )
    return done


def _beside_release(settings: StoreSettings, games: int) -> None:
    """The release fills the store, and audits it before it is migrated."""
    filling = [sys.executable, "-m", "benchmarks.filling", settings.url, str(games), "--throws=3"]
    subprocess.run(
        filling, cwd=release.source(2), env=environment(release.variables(2)), check=True
    )
    theirs = [audit(settings, release.variables(2)) for _ in range(3)]
    asyncio.run(_migrate(settings))
    ours = [audit(settings) for _ in range(3)]
    by_time = median(one.seconds for one in theirs) / median(one.seconds for one in ours)
    by_cpu = median(one.cpu for one in theirs) / median(one.cpu for one in ours)
    print(f"The release went first. Today's is {by_time:.2f} times as fast; {by_cpu:.2f} by CPU.")


async def _migrate(settings: StoreSettings) -> None:
    async with open_store(settings, patience=60, allow_older=True) as store:
        await migrate(store)
        # So that the audit also has the projections to check that the release lacks.
        await rebuild(store)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[10_000, 100_000], metavar="N")
    parser.add_argument("--archive", action="store_true", help="with the games in SQLite")
    parser.add_argument("--release", action="store_true", help="beside the last release instead")
    given = parser.parse_args()
    sizes = sorted(set(given.games))
    # Only reads are timed, so a journal would just slow the filling down.
    with (
        tempfile.TemporaryDirectory() as name,
        RedisServer(Path(name), "--appendonly", "no") as server,
    ):
        archive = f"sqlite:{name}/archive.sqlite3" if given.archive else None
        settings = StoreSettings(server.url, archive_url=archive)
        if given.release:
            _beside_release(settings, sizes[0])
            return 0
        audits, speed_up = [], 0.0
        for filled, size in zip([0, *sizes], sizes, strict=False):
            fill(server.url, size - filled, throws=3, archive_url=archive)
            speed_up = speed_up or compare(server, settings, Path(name), size)
            audits.append(audit(settings))
    small, large = audits[0], audits[-1]
    growth = {
        "time for each game": (large.seconds / large.games) / (small.seconds / small.games),
        "CPU for each game": (large.cpu / large.games) / (small.cpu / small.games),
        "peak memory": large.peak / small.peak,
    }
    factors = ", ".join(f"{what} x{factor:.2f}" for what, factor in growth.items())
    print(f"From {small.games:,} to {large.games:,} games: {factors} (at most x{SLACK})")
    is_met = speed_up >= SPEED_UP and max(growth.values()) <= SLACK
    return 0 if is_met or small.games < JUDGED_FROM else 1


if __name__ == "__main__":
    sys.exit(main())
