"""The solver's figures: `python -m benchmarks.solver`.

Exit 1 if the games contradict the solver. A missed target of time or memory is only printed,
since that depends on the machine.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles, stdev
from typing import Any

from fivefold.rules import RULES
from fivefold.solver import builder
from fivefold.solver.review import analyse
from fivefold.solver.tables import ONE_THREAD
from fivefold_bot.levels import casual, perfect, strong
from tests.solver.games import SeededGame
from tests.support.processes import Service
from tests.support.tables import share_tables, solver_for

MAX_SECONDS = 60
MAX_BYTES = 10**9
MAX_HINT_RATIO = 3

PARTS = ("build", "games", "gateway", "hints")


def report(rules: str, figures: str, met: bool = True) -> None:
    print(f"  {rules:17} {figures}{'' if met else '  MISSED'}", flush=True)


def build(rules: str) -> None:
    """Runs the servers' own builder process on an empty folder, from its start to its exit.

    The peak is an upper bound: on Linux a child's is never below its parent's size at the start.
    """
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", builder.__name__, folder, rules]
        reading, writing = os.pipe()
        began = time.perf_counter()
        child = os.posix_spawn(
            sys.executable,
            command,
            os.environ | ONE_THREAD,
            file_actions=[(os.POSIX_SPAWN_DUP2, reading, 0)],
        )
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(child, {max(os.sched_getaffinity(0))})
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - began
        os.close(reading)
        os.close(writing)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    assert status == 0, f"the build of {rules} failed"
    report(
        rules,
        f"{seconds:.1f} s, {cpu:.1f} s of CPU, peak {peak / 1e6:.0f} MB",
        seconds < MAX_SECONDS and peak < MAX_BYTES,
    )


def games(rules: str, level: str, count: int) -> bool:
    """Plays seeded solo games through `decide`, and analyses each."""
    solver = solver_for(rules)
    strategy = {
        "casual": casual(solver.rules),
        "strong": strong(solver, Random(1)),
        "perfect": perfect(solver),
    }[level]
    totals, mistakes, unexplained = [], [], 0.0
    for number in range(count):
        game = SeededGame(rules, number).finish(strategy)
        (seat,) = analyse(solver, game.id, game.history).seats
        totals.append(game.seats[0].total)
        mistakes.append(seat.mistakes)
        unexplained = max(unexplained, abs(seat.par + seat.luck - seat.mistakes - totals[-1]))
    error = stdev(totals) / count**0.5
    off = (fmean(totals) - solver.par) / error
    exact = unexplained < 1e-6 and (level != "perfect" or (abs(off) < 3 and not any(mistakes)))
    report(
        rules,
        f"par {solver.par:.4f}, mean {fmean(totals):.2f} ± {error:.2f}"
        f" ({off:+.2f} standard errors), {fmean(mistakes):.2f} points of mistakes a game,"
        f" {sum(map(bool, mistakes))} games with any",
        exact,
    )
    return exact


class Guest:
    """On the standard library's client: a heavier one's own cost would flatter the ratio."""

    def __init__(self, connection: HTTPConnection) -> None:
        self._connection = connection
        self._headers: dict[str, str] = {}
        self.seconds = 0.0
        """How long the last request took."""
        self._headers["Authorization"] = f"Bearer {self.post('guests')['token']}"

    def get(self, path: str) -> Any:
        """None for a 503."""
        return self._ask("GET", path, None)

    def post(self, path: str, **body: object) -> Any:
        reply = self._ask("POST", path, json.dumps(body).encode())
        assert reply, f"{path} is unavailable"
        return reply

    def _ask(self, method: str, path: str, body: bytes | None) -> Any:
        began = time.perf_counter()
        self._connection.request(method, f"/v1/{path}", body, self._headers)
        response = self._connection.getresponse()
        content = response.read()
        self.seconds = time.perf_counter() - began
        assert response.status in (200, 201, 503), content
        return None if response.status == 503 else json.loads(content)


@contextmanager
def new_site(*, with_tables: bool) -> Iterator[Guest]:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        if with_tables:
            share_tables(data)
        with (
            Service(Path(folder), "up", "--data", data, "--bots", "off") as up,
            closing(HTTPConnection(up.url.removeprefix("http://"), timeout=30)) as connection,
        ):
            yield Guest(connection)


def commands_during_build(guest: Guest, rules: str, count: int) -> None:
    """From the first hint's 503 to its first answer, so loading the table counts too."""

    def timed_until(done: Callable[[int], bool]) -> str:
        seconds: list[float] = []
        while len(seconds) < 2 or not done(len(seconds)):
            game = guest.post("games", rules=rules, practice=True)["id"]
            for verb in ("roll", "roll", "roll", "forfeit"):
                guest.post(f"games/{game}/{verb}")
                seconds.append(guest.seconds * 1000)
        p99 = quantiles(seconds, n=100, method="inclusive")[-1]
        return f"p50 {median(seconds):.2f} ms, p99 {p99:.2f} ms"

    path = f"games/{guest.post('games', rules=rules, practice=True)['id']}"
    hint = f"{path}/hint"
    # The read stands in for the hint that is asked for between games later.
    before = timed_until(lambda made: bool(guest.get(path)) and made >= count)
    assert guest.get(hint) is None, "the table was there already"
    give_up = time.monotonic() + 10 * MAX_SECONDS
    during = timed_until(lambda _: time.monotonic() > give_up or bool(guest.get(hint)))
    report(rules, f"commands before its build: {before}; during it: {during}")


def hints(guest: Guest, rules: str, count: int) -> None:
    """Each position is asked about once, as in play. A turn's first throw is the dearest."""
    timed: list[tuple[int, float, float]] = []
    game: dict[str, Any] = {"turn": None}
    while len(timed) < count:
        if not game["turn"]:
            game = guest.post("games", rules=rules, practice=True)
        path = f"games/{game['id']}"
        if not game["turn"]["throws"]:
            game = guest.post(f"{path}/roll")
        replies, seconds = {}, {}
        # Whichever goes first may pay for waking the server, so they take turns.
        for route in ("", "/hint") if len(timed) % 2 else ("/hint", ""):
            replies[route], seconds[route] = guest.get(path + route), guest.seconds
        timed.append((game["turn"]["throws"], seconds[""], seconds["/hint"]))
        best = replies["/hint"]["moves"][0]
        if "box" in best:
            game = guest.post(f"{path}/score", box=best["box"], cross_off=True)
        else:
            game = guest.post(f"{path}/roll", hold=best["hold"])
    for name, some in (("any", timed), ("first", [one for one in timed if one[0] == 1])):
        read, hint = (median(one[column] for one in some) * 1000 for column in (1, 2))
        report(
            rules,
            f"after {name} throw: read {read:.2f} ms, hint {hint:.2f} ms, {hint / read:.2f} ×",
            hint <= MAX_HINT_RATIO * read,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rules", nargs="+", choices=list(RULES), default=list(RULES))
    parser.add_argument("--games", type=int, default=20_000, help="for each rule set")
    parser.add_argument("--requests", type=int, default=2000, help="of each kind")
    parser.add_argument("--level", choices=["casual", "strong", "perfect"], default="perfect")
    asked = parser.parse_args()
    if min(asked.games, asked.requests) < 2:
        parser.error("--games and --requests must be at least 2")
    exact = True
    if "build" in asked.parts:
        print(f"Building a table on one core (targets: {MAX_SECONDS} s, {MAX_BYTES / 1e9:.0f} GB)")
        for rules in asked.rules:
            build(rules)
    if "games" in asked.parts:
        print(f"{asked.games} seeded games of the {asked.level} bot, each analysed")
        for rules in asked.rules:
            exact &= games(rules, asked.level, asked.games)
    if "gateway" in asked.parts:
        print("Over HTTP, one at a time, while the gateway builds a table")
        with new_site(with_tables=False) as guest:
            for rules in dict.fromkeys(asked.rules):
                commands_during_build(guest, rules, asked.requests)
    if "hints" in asked.parts:
        print(f"Over HTTP, one at a time (target: a median hint within {MAX_HINT_RATIO} × a read)")
        for rules in asked.rules:
            solver_for(rules)
        with new_site(with_tables=True) as guest:
            for rules in asked.rules:
                hints(guest, rules, asked.requests)
    return 0 if exact else 1


if __name__ == "__main__":
    sys.exit(main())
