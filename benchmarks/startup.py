"""`fivefold up` beside the release's, on a store that exists: `python -m benchmarks.startup`."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks import rig
from tests.support import release
from tests.support.tables import share_tables

Figures = dict[str, float]

_MB = 1e6
_SETTLING_SECONDS = 6
_DEFAULTS = {"FIVEFOLD_RATE_LIMITS": "on"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="of starts")
    parser.add_argument("--seconds", type=float, default=30, help="of each stretch of idling")
    given = parser.parse_args()
    sides = [_DEFAULTS, _DEFAULTS | release.variables(2)]
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, "ours"), Path(name, "theirs")]
        for folder in folders:
            share_tables(folder)
        # The first round makes the stores, and does not count.
        _, *rounds = [list(map(_start, folders, sides)) for _ in range(given.rounds + 1)]
        figures = [
            {title: median(one[title] for one in side) for title in side[0]}
            for side in zip(*rounds, strict=True)
        ]
        with (
            rig.fivefold(folders[0], sides[0]) as ours,
            rig.fivefold(folders[1], sides[1]) as theirs,
        ):
            idle = _idle([ours, theirs], given.seconds, "idle")
            for side, some, server in zip(figures, idle, (ours, theirs), strict=True):
                side |= _memory(server) | some
                _challenge(server, {"expires_in": 3600} if server is ours else {})
            waiting = _idle([ours, theirs], given.seconds, "with an offer waiting")
    mine, peer = (side | some for side, some in zip(figures, waiting, strict=True))
    rows = [[title, one, peer[title], one / (peer[title] or 1)] for title, one in mine.items()]
    rig.show(
        "Medians of the starts, and all processes", ["", "Fivefold", "the release", "ratio"], rows
    )


def _start(data: Path, variables: dict[str, str]) -> Figures:
    began = time.monotonic()
    with rig.fivefold(data, variables) as server:
        ready = time.monotonic() - began
        return {"time to ready, s": ready, "CPU to ready, s": _spent(server)[0]}


def _memory(server: rig.Server) -> Figures:
    memory = [one.memory_full_info() for one in server.family().values()]
    return {
        "memory, MB": sum(one.pss for one in memory) / _MB,
        "with shared pages counted for each process, MB": sum(one.rss for one in memory) / _MB,
    }


def _idle(servers: list[rig.Server], seconds: float, how: str) -> list[Figures]:
    """They idle side by side, so that whatever else the machine does affects them alike."""
    time.sleep(min(_SETTLING_SECONDS, seconds))
    before = list(map(_spent, servers))
    time.sleep(seconds)
    return [
        {
            f"{how}: CPU, % of a core": (after[0] - cpu) / seconds * 100,
            f"{how}: wake-ups a second": (after[1] - wake_ups) / seconds,
        }
        for (cpu, wake_ups), after in zip(before, map(_spent, servers), strict=True)
    ]


def _spent(server: rig.Server) -> tuple[float, int]:
    """Seconds of CPU, and wake-ups. `cpu_times` counts in hundredths, which is too coarse here."""
    threads = [one.id for process in server.family().values() for one in process.threads()]
    nanoseconds = sum(int(Path(f"/proc/{one}/schedstat").read_text().split()[0]) for one in threads)
    return nanoseconds / 1e9, sum(
        psutil.Process(one).num_ctx_switches().voluntary for one in threads
    )


def _challenge(server: rig.Server, terms: dict[str, int]) -> None:
    """Leaves a challenge open. The release's cannot expire."""
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        ann, bob = (http.post("/v1/guests").json() for _ in range(2))
        body = {"rules": "general", "opponents": [bob["player"]["id"]], **terms}
        headers = {"Authorization": f"Bearer {ann['token']}"}
        http.post("/v1/challenges", json=body, headers=headers).raise_for_status()


if __name__ == "__main__":
    main()
