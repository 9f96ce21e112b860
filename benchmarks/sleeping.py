"""What abandoned games cost: `python -m benchmarks.sleeping`. See docs/operators/performance.md."""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect

from benchmarks import rig
from benchmarks.rig import Server
from fivefold.features.players.credentials import holder_of
from tests.support.processes import fivefold_json
from tests.support.waiting import until

_PARTS = ("weight", "challenges", "small")
_LANES = 100
_MOST_WOKEN = 500
_AT_ONCE = {"FIVEFOLD_ARCHIVE_AFTER": "0", "FIVEFOLD_SLEEP_AFTER": "2"}

_Games = dict[str, list[str]]
"""By their player's token."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--games", type=int, default=100_000, help="half as many go into 32 MB")
    parser.add_argument("--players", type=int, default=500)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "weight" in given.parts:
            _weigh_and_wake(Path(scratch, "weight"), given.games, given.players)
        if "challenges" in given.parts:
            _weigh_challenges(Path(scratch, "challenges"), given.games, given.players)
        if "small" in given.parts:
            _abandon_in_little_memory(Path(scratch, "small"), given.games // 2, given.players)


def _weigh_and_wake(data: Path, count: int, players: int) -> None:
    with rig.fivefold(data, _AT_ONCE) as server:
        tokens = _guests(server, players)
        before = server.stored_bytes()
        games = asyncio.run(_abandon(server, tokens, count))
        weight = (_bytes_once_asleep(server, count) - before) // count
        woken, usual = asyncio.run(_wake(server, games))
    rig.show(
        f"{count:,} solo games of {players:,} players, each left after one throw",
        ["", "bytes of Redis each", "woken move, ms", "usual move, ms", "ratio"],
        [["asleep", weight, woken, usual, woken / usual]],
    )


def _weigh_challenges(data: Path, count: int, players: int) -> None:
    with rig.fivefold(data, _AT_ONCE) as server:
        tokens = _guests(server, players)
        before = server.stored_bytes()
        asyncio.run(_challenge(server, tokens, count))
        weight = (_bytes_once_asleep(server, count) - before) // count
    rig.show(
        f"{count:,} challenges among {players:,} players, each to the next opponent in turn",
        ["", "bytes of Redis each"],
        [["unanswered", weight]],
    )


def _bytes_once_asleep(server: Server, count: int) -> int:
    until(lambda: server.metric("fivefold_sleeping_games") == count, 600)
    for waiting in ("fivefold_subscription_lag", "fivefold_archive_waiting"):
        until(lambda waiting=waiting: not server.metric(waiting), 600)
    return server.stored_bytes()


def _abandon_in_little_memory(data: Path, count: int, players: int) -> None:
    with rig.fivefold(data, {"FIVEFOLD_MAX_MEMORY": "32MB"}) as server:
        tokens, began = _guests(server, players), time.monotonic()
        asyncio.run(_abandon(server, tokens, count))
        rate = count / (time.monotonic() - began)
        peak = server.store_info("memory")["used_memory_peak"] / 1e6
        asleep = int(server.metric("fivefold_sleeping_games"))
        report = fivefold_json("audit", "--data", data, timeout=600)
    rig.show(
        "With --max-memory 32MB, and no refusal",
        ["", "games", "a second", "asleep", "peak MB", "audited", "findings"],
        [["abandoned", count, rate, asleep, peak, report["games"], len(report["findings"])]],
    )


def _guests(server: Server, count: int) -> list[str]:
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        return [http.post("/v1/guests").json()["token"] for _ in range(count)]


async def _abandon(server: Server, tokens: list[str], count: int) -> _Games:
    games: _Games = {token: [] for token in tokens}

    async def lane(first: int) -> None:
        for number in range(first, min(count, len(tokens)), _LANES):
            async with _signed_in(server, tokens[number]) as socket:
                for _ in range(number, count, len(tokens)):
                    game = (await _ask(socket, "start", rules="general"))["game"]["id"]
                    await _ask(socket, "roll", game=game)
                    games[tokens[number]].append(game)

    await asyncio.gather(*map(lane, range(_LANES)))
    return games


async def _challenge(server: Server, tokens: list[str], count: int) -> None:
    players = list(map(holder_of, tokens))

    async def lane(first: int) -> None:
        for number in range(first, min(count, len(tokens)), _LANES):
            others = cycle(players[number + 1 :] + players[:number])
            async with _signed_in(server, tokens[number]) as socket:
                for _ in range(number, count, len(tokens)):
                    await _ask(socket, "challenge", rules="general", opponents=[next(others)])

    await asyncio.gather(*map(lane, range(_LANES)))


async def _wake(server: Server, games: _Games) -> tuple[float, float]:
    """The median milliseconds of the throw that wakes a game, and of the throw after it."""
    times: tuple[list[float], list[float]] = ([], [])
    for token, own in games.items():
        if not (some := own[: _MOST_WOKEN - len(times[0])]):
            break
        async with _signed_in(server, token) as socket:
            for game in some:
                for taken in times:
                    began = time.perf_counter()
                    await _ask(socket, "roll", game=game)
                    taken.append((time.perf_counter() - began) * 1000)
    return median(times[0]), median(times[1])


@asynccontextmanager
async def _signed_in(server: Server, token: str) -> AsyncIterator[ClientConnection]:
    async with connect(f"ws{server.url[4:]}/v1/ws", proxy=None, compression=None) as socket:
        await _ask(socket, "auth", token=token)
        yield socket


async def _ask(socket: ClientConnection, kind: str, **fields: object) -> Any:
    await socket.send(json.dumps({"id": "1", "type": kind, **fields}))
    if not (reply := json.loads(await socket.recv()))["ok"]:
        raise RuntimeError(f"The server refused a {kind}: {reply}")
    return reply


if __name__ == "__main__":
    main()
