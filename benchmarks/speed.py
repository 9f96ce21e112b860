"""Fivefold beside boardgame.io: `python -m benchmarks.speed`. See docs/operators/performance.md."""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median, stdev
from urllib.parse import unquote

from benchmarks import rig
from benchmarks.rig import Samples, percentile
from fivefold import ids
from fivefold.engine.sender import Sender, sending
from fivefold.features.games.commands import StartDuel
from fivefold.features.games.keys import partition_of
from fivefold.store.opening import StoreSettings, open_store
from tests.support import release
from tests.support.tables import share_tables
from tests.support.waiting import until

_FINISHES_PER_SECOND = 20
_TURN_SECONDS = 3
_SETTLE_SECONDS = 1.2
_WARM_UP_SECONDS = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=10, help="of each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--release", action="store_true", help="beside the last release instead")
    parser.add_argument("--archiver", action="store_true", help="with and without it instead")
    parser.add_argument("--clocks", type=int, help="with and without so many running instead")
    given = parser.parse_args()
    rig.install()
    if given.release:
        sides = [{}, release.variables(2)]
        _beside("the release", sides, given.clients, given.rounds)
        return
    if given.clocks:
        start = partial(_start_clocks, given.clocks)
        _beside("no clocks", [{}, {}], given.clients, given.rounds, start)
        return
    if given.archiver:
        sides = [{"FIVEFOLD_ARCHIVE_AFTER": "0"}, {"FIVEFOLD_ARCHIVE_URL": "off"}]
        _beside("no archive", sides, given.clients, given.rounds)
        return

    with (
        tempfile.TemporaryDirectory() as folder,
        rig.fivefold(Path(folder, "data")) as ours,
    ):
        crowd = {"clients": given.clients, "seconds": given.seconds}
        finishes = max(1, int(given.seconds * _FINISHES_PER_SECOND))
        alone = {"clients": 1, "seconds": given.seconds / 4}
        store = unquote(ours.store_url.removeprefix("unix://"))
        busy, peer_busy, idle, peer_idle, xadd = ([] for _ in range(5))
        for number in range(1, given.rounds + 1):
            busy.append(rig.load(ours, "play", **crowd, dashboards=1, finishes=finishes))
            idle.append(rig.load(ours, "play", **alone))
            xadd.append(rig.load(ours, "xadd", path=store, seconds=alone["seconds"]))
            # A new one each round, so that the peer is not slowed by the games that it keeps.
            with rig.boardgame(Path(folder)) as peer:
                rig.load(peer, "play", clients=given.clients, seconds=given.seconds / 4)
                peer_busy.append(rig.load(peer, "play", **crowd))
                peer_idle.append(rig.load(peer, "play", **alone))
            print(f"Round {number}: {busy[-1].rate:,.0f} against {peer_busy[-1].rate:,.0f}")

    rig.compare(f"{given.clients} clients", busy, peer_busy)
    rig.compare("1 client", idle, peer_idle)
    one_client, fsync = (median(map(rig.FIGURES["p50, ms"], runs)) for runs in (idle, xadd))
    to_reply = percentile([ms for one in busy for ms in one.commands], 99)
    rows = [["1 client, p50", one_client, "one fsynced XADD, p50", fsync, one_client / fsync]]
    for start, times in {
        "GameFinished": [ms for one in busy for ms in one.from_events],
        "last move": [ms for one in busy for ms in one.dashboards],
    }.items():
        p99 = percentile(times, 99)
        rows.append([f"{start} to dashboard, p99", p99, "command, p99", to_reply, p99 / to_reply])
    rig.show(f"Latency ({len(times)} finished games)", ["", "ms", "against", "ms", "ratio"], rows)


def _start_clocks(count: int, server: rig.Server) -> None:
    async def start_all() -> None:
        async with open_store(StoreSettings(server.store_url)) as store, sending(store) as sender:
            for first in range(0, count, 1000):
                numbers = range(first, min(count, first + 1000))
                await asyncio.gather(*(start(sender, store.partitions, n) for n in numbers))

    async def start(sender: Sender, partitions: int, number: int) -> None:
        one, other = f"{2 * number:013}", f"{2 * number + 1:013}"
        game = ids.game_id(one, [other], "clock", partitions)
        duel = StartDuel("general", (other,), False, 86_400, auto_claim=True)
        await sender.ask(partition_of(game), game, one, duel, "start")

    asyncio.run(start_all())
    until(lambda: not server.metric("fivefold_subscription_lag"), 600)


def _beside(
    name: str,
    sides: Sequence[dict[str, str]],
    clients: int,
    rounds: int,
    prepare: Callable[[rig.Server], None] = lambda _: None,
) -> None:
    """Two Fivefolds take many short turns, since a machine drifts by more than they differ.

    Each turn has a new server, since two starts of the same code also differ by a few percent. It
    has the machine to itself, since the two do not idle alike.
    """
    busy: tuple[list[Samples], ...] = ([], [])
    idle: tuple[list[Samples], ...] = ([], [])
    for number in range(rounds):
        for side in (number % 2, 1 - number % 2):
            with (
                tempfile.TemporaryDirectory() as folder,
                rig.fivefold(share_tables(Path(folder, "data")), sides[side]) as server,
            ):
                if side == 0:
                    prepare(server)
                rig.load(server, "play", clients=clients, seconds=_WARM_UP_SECONDS)
                time.sleep(_SETTLE_SECONDS)
                idle[side].append(rig.load(server, "play", clients=1, seconds=0.4))
                busy[side].append(rig.load(server, "play", clients=clients, seconds=_TURN_SECONDS))
                if side == 0:
                    archived = server.metric("fivefold_archived_games")
    if archived:
        print(f"Games archived in the last round: {archived:,.0f}.")
    rig.compare(f"{clients} clients", *busy, name)
    rig.compare("1 client", *idle, name)
    ratios = [ours.rate / theirs.rate for ours, theirs in zip(*busy, strict=True)]
    error = stdev(ratios) / rounds**0.5 if rounds > 1 else 0
    print(f"Commands per second, round by round: {fmean(ratios):.3f} ± {error:.3f} times {name}")


if __name__ == "__main__":
    main()
