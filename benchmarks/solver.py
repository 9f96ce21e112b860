"""The solver's figures: `python -m benchmarks.solver build`, or `games`. Exit 1 on a miss."""

import argparse
import os
import sys
import tempfile
import time
from random import Random
from statistics import fmean, stdev

from fivefold.rules import RULES
from fivefold.solver import builder
from fivefold.solver.review import analyse
from fivefold.solver.tables import ONE_THREAD
from fivefold_bot.levels import casual, perfect, strong
from tests.solver.games import SeededGame
from tests.support.tables import solver_for

MAX_SECONDS = 60
MAX_BYTES = 10**9


def build(rules: str) -> bool:
    """Runs the servers' own builder process on an empty folder, from its start to its exit."""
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
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - began
        os.close(reading)
        os.close(writing)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{rules:17} {seconds:5.1f} s, {cpu:5.1f} s of CPU, peak {peak / 1e6:4.0f} MB")
    return status == 0 and seconds < MAX_SECONDS and peak < MAX_BYTES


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
    print(
        f"{rules:17} {level}, {count} games: par {solver.par:.4f},"
        f" mean {fmean(totals):.2f} ± {error:.2f} ({off:+.2f} standard errors),"
        f" {fmean(mistakes):.2f} points of mistakes a game,"
        f" {sum(map(bool, mistakes))} games with any",
        flush=True,
    )
    return unexplained < 1e-6 and (level != "perfect" or (abs(off) < 3 and not any(mistakes)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["build", "games"])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--level", choices=["casual", "strong", "perfect"], default="perfect")
    asked = parser.parse_args()
    if asked.what == "games":
        met = [games(rules, asked.level, asked.games) for rules in RULES]
    else:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        met = [build(rules) for rules in RULES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
