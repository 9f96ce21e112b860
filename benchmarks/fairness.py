"""Moves and sign-ins beside other people's reads: `python -m benchmarks.fairness`."""

import argparse
import asyncio
import itertools
import json
import secrets
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from websockets.asyncio.client import connect

from benchmarks import rig
from benchmarks.filling import fill
from fivefold.features.games.decide import MAX_HOLDS

COMMAND_TARGET, SIGN_IN_TARGET = 5, 3

_RULES = "general"
_PASSWORD = "five of a kind"
_SLOW_JOB_CLIENTS = 30
# The gateway trusts the loopback as a proxy, so that the crowd and the player have two addresses.
_SETTINGS = {"FIVEFOLD_TRUSTED_PROXIES": "127.0.0.1", "FIVEFOLD_CAPTCHA": "off"}
_CROWD_ADDRESS = "198.51.100.1"


@dataclass
class Load:
    path: str
    body: dict[str, str] | None = None
    """With a body it is a POST."""
    most_clients: int | None = None
    stream: bool = False
    """Each client leaves after the first message, and comes again."""


class Player:
    """The one who is measured. Times are medians, in milliseconds."""

    def __init__(self, client: httpx.AsyncClient, pause: float) -> None:
        self.client = client
        self._pause = pause

    async def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        reply = await self.client.request("GET" if body is None else "POST", path, json=body)
        return reply.raise_for_status().json()

    async def register(self, name: str) -> None:
        body = {"name": name, "email": f"{name}@example.com", "password": _PASSWORD}
        self.token = (await self.call("/v1/players", body))["token"]
        self.client.headers["Authorization"] = f"Bearer {self.token}"

    async def thrown_game(self) -> str:
        game = await self.call("/v1/games", {"rules": _RULES, "practice": True})
        return str((await self.call(f"/v1/games/{game['id']}/roll", {}))["id"])

    async def figures(self, seconds: float, sign_ins: int) -> list[float]:
        """A command over a WebSocket, one over HTTP, and a sign-in."""
        await self.register(name := f"player-{secrets.token_hex(4)}")
        login = {"login": name, "password": _PASSWORD}
        return [
            await self.over_websocket(seconds),
            await self.over_http(seconds),
            median([await _timed(self.call("/v1/sessions", login)) for _ in range(sign_ins)]),
        ]

    async def over_websocket(self, seconds: float) -> float:
        async with connect(f"ws://{self.client.base_url.netloc.decode()}/v1/ws", proxy=None) as ws:

            async def ask(**frame: object) -> None:
                await ws.send(json.dumps({"id": "a", **frame}))
                assert json.loads(reply := await ws.recv())["ok"], reply

            await ask(type="auth", token=self.token)
            return await self._holds(
                seconds, lambda game, held: ask(type="hold", game=game, positions=held)
            )

    async def over_http(self, seconds: float) -> float:
        # Bare, because httpx takes about as long as the server and would flatter the ratio.
        url = self.client.base_url
        reader, writer = await asyncio.open_connection(url.host, url.port)

        async def hold(game: str, held: list[int]) -> None:
            body = json.dumps({"positions": held})
            writer.write(
                f"POST /v1/games/{game}/hold HTTP/1.1\r\nHost: {url.host}\r\n"
                f"Authorization: Bearer {self.token}\r\nContent-Length: {len(body)}\r\n\r\n"
                f"{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))

        try:
            return await self._holds(seconds, hold)
        finally:
            writer.close()

    async def _holds(
        self, seconds: float, hold: Callable[[str, list[int]], Awaitable[None]]
    ) -> float:
        """Each changes the held dice, and so is written to disk."""
        times: list[float] = []
        stop = time.perf_counter() + seconds
        for number in itertools.count():
            if number % MAX_HOLDS == 0:
                game = await self.thrown_game()
            times.append(await _timed(hold(game, [number % 5])))
            if time.perf_counter() > stop:
                break
            await asyncio.sleep(self._pause)
        return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=2, help="of moves, for each figure")
    parser.add_argument("--pause", type=float, default=0, help="seconds between two moves")
    parser.add_argument("--sign-ins", type=int, default=5, help="for each figure")
    parser.add_argument("--games", type=int, default=100, help="in the list, and on the board")
    parser.add_argument("--only", nargs="+", default=[""], help="loads with these in their names")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.fivefold(Path(folder, "data"), _SETTINGS) as server,
    ):
        ranked = fill(server.store_url, given.games, players=given.games, rules=_RULES)
        [veteran] = fill(server.store_url, given.games, players=1, throws=3, rules=_RULES)
        asyncio.run(_compare(server.url, veteran, ranked, given))


async def _compare(url: str, veteran: str, ranked: list[str], given: argparse.Namespace) -> None:
    async with httpx.AsyncClient(base_url=url, timeout=120, trust_env=False) as client:
        player = Player(client, given.pause)
        loads = await _prepare(player, veteran, ranked, given.only)
        quiet, loaded = [await player.figures(given.seconds, given.sign_ins)], {}
        for name, load in loads.items():
            clients = min(given.clients, load.most_clients or given.clients)
            async with crowd(url, load, clients) as replies:
                figures = await player.figures(given.seconds, given.sign_ins)
            loaded[f"{name}, {clients} clients"] = figures, replies
        quiet.append(await player.figures(given.seconds, given.sign_ins))

    base = [min(pair) for pair in zip(*quiet, strict=True)]
    rows: list[list[object]] = [["quiet", *(cell for ms in base for cell in (ms, "")), "", "", ""]]
    for name, (figures, replies) in loaded.items():
        cells = [cell for ms, calm in zip(figures, base, strict=True) for cell in (ms, ms / calm)]
        statuses = Counter(replies["statuses"])
        served = sum(statuses.pop(status, 0) for status in ("200", "201"))
        rate, p50 = served / replies["seconds"], float(median(replies["times"]))
        rows.append([name, *cells, rate, p50, dict(statuses) or "none"])
    rig.show(
        f"p50 in ms, and times quiet (targets: {COMMAND_TARGET}, and {SIGN_IN_TARGET} to sign in)",
        ["load", "WebSocket", "×", "HTTP", "×", "sign-in", "×", "served/s", "their p50", "failed"],
        rows,
    )


async def _prepare(
    player: Player, veteran: str, ranked: list[str], only: list[str]
) -> dict[str, Load]:
    await player.register("crowd")
    games, board = f"/v1/players/{veteran}/games", f"/v1/rankings/{_RULES}/all-time"
    ended = f"/v1/games/{(await player.call(games))['items'][0]['id']}"
    audio, login = (await player.call("/v1/captcha"))["audio"], {"login": "crowd"}
    loads = {
        "player's games": Load(f"{games}?limit=100"),
        "board of 100": Load(f"{board}?limit=100"),
        "results": Load("/v1/results?limit=100"),
        "results stream": Load("/v1/results/stream", stream=True),
        "events": Load(f"{ended}/events"),
        "profiles": Load(f"/v1/players?ids={','.join(ranked[:100])}"),
        "hints": Load(f"/v1/games/{await player.thrown_game()}/hint"),
        "analyses": Load(f"{ended}/analysis"),
        "drawn captchas": Load("/v1/captcha", most_clients=_SLOW_JOB_CLIENTS),
        "sign-ins": Load("/v1/sessions", login | {"password": _PASSWORD}, _SLOW_JOB_CLIENTS),
        "spoken captchas": Load(audio, most_clients=_SLOW_JOB_CLIENTS),
    }
    loads = {name: load for name, load in loads.items() if any(part in name for part in only)}
    if loads.keys() & {"hints", "analyses"}:
        async with asyncio.timeout(180):
            while (await player.client.get(f"{ended}/analysis")).status_code == 503:
                await asyncio.sleep(0.2)
    return loads


@asynccontextmanager
async def crowd(url: str, load: Load, clients: int) -> AsyncIterator[dict[str, Any]]:
    """Runs js/crowd.js. What it gives is filled in once the crowd has had its last replies."""
    order = {"url": url + load.path, "body": load.body, "stream": load.stream}
    order |= {"clients": clients, "address": _CROWD_ADDRESS}
    pipe, replies = asyncio.subprocess.PIPE, dict[str, Any]()
    process = await asyncio.create_subprocess_exec(
        "node", rig.JS / "crowd.js", json.dumps(order), stdin=pipe, stdout=pipe
    )
    assert process.stdout
    try:
        await process.stdout.readline()
        yield replies
    finally:
        printed, _ = await process.communicate(b"stop")
    replies |= json.loads(printed)


async def _timed(act: Awaitable[object]) -> float:
    began = time.perf_counter()
    await act
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    main()
