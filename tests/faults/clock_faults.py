"""The store's clock jumps, by libfaketime. The services' own clocks stay as they are."""

import os
import time
from pathlib import Path

from tests.support.waiting import until

_LONGEST_STEP = 30


class StoreClock:
    def __init__(self, folder):
        self._file, self._offset = folder / "clock", 0
        library = next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"), None)
        assert library, "Clock steps need libfaketime."
        self.env = os.environ | {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
        self.step(0)

    def step(self, seconds):
        self._offset += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset:+}\n")
        draft.replace(self._file)
        return self._offset


def step_clock_forward(stage, chance):
    _step(stage, chance.randint(2, _LONGEST_STEP))


def step_clock_back(stage, chance):
    _step(stage, -chance.randint(2, _LONGEST_STEP))


CLOCK_FAULTS = (step_clock_forward, step_clock_back)


def _step(stage, seconds):
    offset = stage.clock.step(seconds)
    until(lambda: abs(int(stage.ask("", "TIME")[0]) - time.time() - offset) < 1.5)
