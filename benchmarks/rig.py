"""What the speed benchmarks share: the servers as real processes, and the load generator."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import psutil
import redis
from rich import box
from rich.console import Console
from rich.table import Table

from fivefold_ops.embedded.folder import Folder
from tests.support.processes import service_of

JS = Path(__file__).parent / "js"

_LONGEST_JOB_SECONDS = 900


@dataclass
class Server:
    name: str
    url: str
    process: psutil.Process
    store_url: str = ""

    def family(self) -> dict[str, psutil.Process]:
        """By name: for `fivefold up`, itself, its services and its store."""
        return {self.name: self.process} | {service_of(one): one for one in self.process.children()}

    def cpu_seconds(self) -> float:
        # The store's children count too: they rewrite the append-only file.
        return sum(sum(one.cpu_times()[:4]) for one in self.family().values())

    def store_info(self, section: str) -> dict[str, Any]:
        with redis.Redis.from_url(self.store_url) as store:
            return dict(store.info(section))

    def stored_bytes(self) -> int:
        """The store's memory, less the buffers of its clients and its journal."""
        memory = self.store_info("memory")
        return int(memory["used_memory"] - memory["mem_clients_normal"] - memory["mem_aof_buffer"])

    def guest(self) -> str:
        """A new guest's token."""
        return str(httpx.post(f"{self.url}/v1/guests", trust_env=False).json()["token"])

    def metric(self, name: str) -> float:
        lines = httpx.get(f"{self.url}/metrics", trust_env=False, timeout=30).text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@dataclass
class Samples:
    """Times are in milliseconds."""

    commands: list[float] = field(default_factory=list)
    dashboards: list[float] = field(default_factory=list)
    from_events: list[float] = field(default_factory=list)
    usual: list[float] = field(default_factory=list)
    games: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def rate(self) -> float:
        return len(self.commands) / self.seconds


FIGURES: dict[str, Callable[[Samples], float]] = {
    "commands per second": lambda one: one.rate,
    "p50, ms": lambda one: percentile(one.commands, 50),
    "p99, ms": lambda one: percentile(one.commands, 99),
    "server CPU per command, µs": lambda one: one.cpu_seconds / len(one.commands) * 1e6,
}


def percentile(times: Sequence[float], share: float) -> float:
    return sorted(times)[min(len(times) - 1, int(len(times) * share / 100))]


def install() -> None:
    if not (JS / "node_modules").exists():
        command = ["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        subprocess.run(command, cwd=JS, check=True, stdout=sys.stderr)


@contextmanager
def fivefold(data: Path, settings: dict[str, str] | None = None) -> Iterator[Server]:
    """`fivefold up` with its defaults, but for the rate limits."""
    command = [sys.executable, "-m", "fivefold_ops", "up", "--port", "0", "--data", str(data)]
    variables = {"FIVEFOLD_RATE_LIMITS": "off"} | (settings or {})
    with _running(command, variables, data.with_suffix(".log")) as started:
        process, line = started
        yield Server("fivefold", line.split()[-1], process, Folder(data).url())


@contextmanager
def boardgame(folder: Path) -> Iterator[Server]:
    command = ["node", "--max-old-space-size=8192", str(JS / "boardgame-server.js")]
    with peer("boardgame.io", command, folder) as server:
        yield server


@contextmanager
def peer(name: str, command: list[str], folder: Path) -> Iterator[Server]:
    """A server that takes its port as its last argument."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables, log = {"NODE_ENV": "production"}, folder / f"{name}.log"
    with _running([*command, str(port)], variables, log) as (process, _):
        yield Server(name, f"http://127.0.0.1:{port}", process)


@contextmanager
def loading(server: Server, job: str, **details: object) -> Iterator[Samples]:
    """Runs one of the jobs in js/load.js. Its connections stay open for as long as this lasts."""
    order = json.dumps({"job": job, "server": server.name, "url": server.url, **details})
    command = ["node", str(JS / "load.js"), order, str(_LONGEST_JOB_SECONDS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as generator:
        assert generator.stdout
        generator.stdout.readline()
        cpu_before = server.cpu_seconds()
        generator.stdout.readline()
        cpu_seconds = server.cpu_seconds() - cpu_before
        if not (printed := generator.stdout.readline()):
            raise RuntimeError(f"The load generator failed on {server.name}; see above.")
        yield Samples(**json.loads(printed), cpu_seconds=cpu_seconds)


def load(server: Server, job: str, **details: object) -> Samples:
    with loading(server, job, **details) as samples:
        return samples


def compare(
    title: str, ours: list[Samples], theirs: list[Samples], peer_name: str = "boardgame.io"
) -> None:
    rows = []
    for name, figure in FIGURES.items():
        mine, peer = median(map(figure, ours)), median(map(figure, theirs))
        rows.append([name, mine, peer, mine / peer if peer else "-"])
    show(f"{title}, medians of the rounds", ["", "Fivefold", peer_name, "ratio"], rows)


def show(title: str, head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(*head, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(width=140, markup=False, highlight=False).print(title, table, sep="\n")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@contextmanager
def _running(
    command: list[str], variables: dict[str, str], log: Path
) -> Iterator[tuple[psutil.Process, str]]:
    """A server and the line that it prints when it is ready."""
    with (
        log.open("a") as errors,
        subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            assert process.stdout
            if not (line := process.stdout.readline()):
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            yield psutil.Process(process.pid), line
        finally:
            process.terminate()
