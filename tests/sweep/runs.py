"""A case is a scenario with a plan of faults. Its name is the seed that repeats it."""

import random
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tests.sweep import rig
from tests.sweep.calls import READ_WAYS, WAYS
from tests.sweep.scenarios import SCENARIOS

_RUNS_ON_A_SITE = 25
"""Each audit reads the whole store, so a site is replaced before that grows slow."""
_MOST_FAULTS = 250


@dataclass
class Tally:
    runs: int = 0
    missed: int = 0
    """Runs in which the call to fail was not made, since jobs had split the work otherwise."""
    faults: Counter = field(default_factory=Counter)
    failures: dict = field(default_factory=dict)


def plan_of(case):
    """`SCENARIO PLACE NUMBER WAY` fails one call. `SCENARIO SEED` fails many, and delays others."""
    _, _, rest = case.partition(" ")
    if rest.isdecimal():
        return _storm(random.Random(case))
    wanted, number, way = rest.rsplit(" ", 2)
    return lambda place, made: way if made == int(number) and str(place) == wanted else None


def _storm(chance):
    left = _MOST_FAULTS
    of_reads, of_writes = chance.uniform(0.02, 0.15), chance.uniform(0.1, 0.4)

    def plan(place, _number):
        nonlocal left
        if left and chance.random() < (of_writes if place.writes else of_reads):
            left -= 1
            ways = ("before", "after", "late") if place.writes else ("before",)
            return "drop" if chance.random() < 0.005 else chance.choice(ways)
        return chance.random() < 0.1 and chance.uniform(0, 0.003)

    return plan


class Sweep(ExitStack):
    def __init__(self, say=print):
        super().__init__()
        self.tally, self._say = Tally(), say
        self.enter_context(rig.hurried())
        self._closing, self._site, self._play_on_site, self._runs = ExitStack(), None, None, 0
        self.callback(self._closing.close)

    def cases_of(self, name, most_reads=None):
        """Every way to fail every call, but only `most_reads` of a place's reads or heartbeats."""
        for _ in range(2):  # The first run also loads scripts, and makes the archive.
            found = self._play(name, lambda *_: None)
            assert not found, f"{name} fails with no fault: {found}"
        return [
            f"{name} {place} {number} {way}"
            for place, made in sorted(self._site.calls.made.items())
            for number in range(1, made + 1)
            if number <= (most_reads or made) or (place.writes and place.job != "leases")
            for way in (WAYS if place.writes else READ_WAYS)
        ]

    def run(self, cases, until=None):
        for case in cases:
            if until and time.monotonic() > until:
                break
            found, tally = self._play(case, plan_of(case)), self.tally
            struck = self._site.calls.struck
            tally.runs, tally.missed = tally.runs + 1, tally.missed + (not struck)
            tally.faults.update(f"{'write' if at.writes else 'read'} {way}" for at, way in struck)
            if found:
                tally.failures[case], self._runs = found, _RUNS_ON_A_SITE
                self._say(f"python -m tests.sweep --case '{case}'", *found, sep="\n  ", flush=True)
        return self.tally

    def _play(self, case, plan):
        play = SCENARIOS[case.partition(" ")[0]]
        if self._runs >= _RUNS_ON_A_SITE or self._play_on_site is not play:
            self._closing.close()
            folder = Path(self._closing.enter_context(tempfile.TemporaryDirectory(prefix="sweep-")))
            self._site = self._closing.enter_context(rig.opened(folder, *play.flags))
            self._play_on_site, self._runs = play, 0
        self._runs += 1
        try:
            with rig.Rig(self._site, plan, case) as one:
                return play(one)
        except Exception:
            return [traceback.format_exc(-3)]
