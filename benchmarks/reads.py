"""Boards and lists of games beside the release: `python -m benchmarks.reads`.

The release fills a store with whole solo games, and each side runs `fivefold up` on a copy of it.
The two then take turns. In each, a few kept-alive connections send one request after another.

- The board is the top 100, which stands still meanwhile.
- A warm list is one player's 100 games, asked for again and again.
- A cold list is that of a player whom nobody has asked for before, so each is read once.

Lists are read for players whose games are in the archive, and for players whose games ended within
the hour and are still in Redis.
"""

import argparse
import asyncio
import itertools
import json
import operator
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
import uvloop

from benchmarks import rig
from tests.support import release
from tests.support.tables import share_tables
from tests.support.waiting import until

_ROWS = 100
_BOARD = f"/v1/rankings/general/all-time?limit={_ROWS}"
_FILL = """
import json, sys
from benchmarks.filling import fill
url, players, games = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
print(json.dumps(fill(url, players * games, players=players, throws=3, rules="general")))
"""
_SETTINGS = {"FIVEFOLD_BOTS": "off"}


class Turn(NamedTuple):
    replies: int
    seconds: float
    gateway_seconds: float
    store_seconds: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connections", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=1.0, help="of each warm turn")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cold", type=int, default=8, help="lists in each cold turn")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        theirs, ours = share_tables(Path(folder, "release")), Path(folder, "today")
        players = _fill(theirs, given.rounds * given.cold + 1)
        shutil.copytree(theirs, ours, symlinks=True)
        servers = [
            stack.enter_context(rig.fivefold(ours, _SETTINGS)),
            stack.enter_context(rig.fivefold(theirs, _SETTINGS | release.variables(2))),
        ]
        warm = {"board": _BOARD}
        warm |= {f"warm list, {where}": _list_of(some.pop()) for where, some in players.items()}
        for server in servers:
            until(lambda one=server: not one.metric("fivefold_subscription_lag"), 120)
        for path in warm.values():
            _check_alike(servers, path)

        turns: defaultdict[str, list[list[Turn]]] = defaultdict(lambda: [[], []])
        for number in range(given.rounds):
            order = (number % 2, 1 - number % 2)
            for (name, path), side in itertools.product(warm.items(), order):
                paths = _for_a_while(path, given.seconds)
                turns[name][side].append(_turn(servers[side], paths, given.connections))
            for (where, some), side in itertools.product(players.items(), order):
                paths = map(_list_of, some[number :: given.rounds])
                turn = _turn(servers[side], paths, given.connections)
                turns[f"cold list, {where}"][side].append(turn)

    head = ["", "a second", "the release", "ratio"]
    head += ["gateway CPU, µs", "the release", "Redis CPU, µs", "the release"]
    rows = [[name, *_figures(*sides)] for name, sides in turns.items()]
    rig.show(f"Reads of {_ROWS} rows, over all rounds", head, rows)


def _figures(ours: list[Turn], theirs: list[Turn]) -> list[float]:
    sides = [Turn(*map(sum, zip(*turns, strict=True))) for turns in (ours, theirs)]
    today, then = (side.replies / side.seconds for side in sides)
    gateway = [side.gateway_seconds / side.replies * 1e6 for side in sides]
    store = [side.store_seconds / side.replies * 1e6 for side in sides]
    return [today, then, today / then, *gateway, *store]


def _fill(data: Path, count: int) -> dict[str, list[str]]:
    """Returns the players by where their games are."""
    variables = _SETTINGS | release.variables(2)
    with rig.fivefold(data, variables | {"FIVEFOLD_ARCHIVE_AFTER": "0"}) as server:
        _add_games(server, players=_ROWS, games=1)
        archived = _add_games(server, players=count, games=_ROWS)
        until(lambda: server.metric("fivefold_archived_games") == (count + 1) * _ROWS, 600)
    with rig.fivefold(data, variables) as server:
        return {"archived": archived, "in Redis": _add_games(server, players=count, games=_ROWS)}


def _add_games(server: rig.Server, players: int, games: int) -> list[str]:
    command = [sys.executable, "-c", _FILL, server.store_url, str(players), str(games)]
    printed = subprocess.check_output(command, cwd=release.source(2), env=release.variables(2))
    return list(json.loads(printed.splitlines()[-1]))


def _list_of(player: str) -> str:
    return f"/v1/players/{player}/games?limit={_ROWS}"


def _check_alike(servers: list[rig.Server], path: str) -> None:
    """Both sides must give the same 100 games, or the figures would mean nothing."""
    pages = (httpx.get(one.url + path, trust_env=False, timeout=60).json() for one in servers)
    ours, theirs = ([row.get("game") or row["id"] for row in page["items"]] for page in pages)
    if ours != theirs or len(ours) != _ROWS:
        raise RuntimeError(f"The two sides differ on {path}.")


def _for_a_while(path: str, seconds: float) -> Iterator[str]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield path


def _turn(server: rig.Server, paths: Iterator[str], connections: int) -> Turn:
    family = server.family()

    def cpu_seconds() -> list[float]:
        return [sum(family[name].cpu_times()[:2]) for name in ("gateway", "store")]

    async def ask_all() -> int:
        return sum(await asyncio.gather(*(_ask(server.url, paths) for _ in range(connections))))

    cpu_before, began = cpu_seconds(), time.perf_counter()
    answered = uvloop.run(ask_all())
    seconds = time.perf_counter() - began
    return Turn(answered, seconds, *map(operator.sub, cpu_seconds(), cpu_before))


async def _ask(url: str, paths: Iterator[str]) -> int:
    """Returns how many were answered. An HTTP client would cost more CPU than the server does."""
    address, answered = urlsplit(url), 0
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=2**20)
    for path in paths:
        writer.write(f"GET {path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{path} was answered with {head!r}")
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        answered += 1
    writer.close()
    return answered


if __name__ == "__main__":
    main()
