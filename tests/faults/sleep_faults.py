"""What can go wrong as games fall asleep and wake. The stage runs with `--sleep-after 0`."""

import signal
from contextlib import suppress

import psutil

from fivefold.engine import archiver
from tests.faults import traps
from tests.support.waiting import until


def _kill_before(step, service):
    def fault(stage, _chance):
        extra = stage.extras[service]
        if traps.catch(stage.copy, step, signal.SIGKILL) == extra.process.pid:
            extra.kill()
            extra.start(wait=False)

    fault.__name__ = f"kill_before_{step}"
    return fault


def _freeze(stage, step, lease):
    """One goes on with its step after the other has taken over, and has put games to sleep."""
    frozen = psutil.Process(traps.catch(stage.copy, step, signal.SIGSTOP))
    try:
        until(lambda: frozen.pid not in stage.leases(lease), 60, "the lease to run out")
        before = stage.slept()
        # It may be frozen with a lock that the other needs.
        with suppress(AssertionError):
            until(lambda: stage.slept() > before + 2, 5)
    finally:
        frozen.resume()


def put_to_sleep_twice(stage, chance):
    _freeze(stage, chance.choice(list(traps.BEFORE_SLEEP)), archiver.NAME)


def wake_twice(stage, _chance):
    _freeze(stage, "waking", "game")


SLEEP_FAULTS = (
    *(_kill_before(step, "ranking") for step in traps.BEFORE_SLEEP),
    _kill_before("waking", "game"),
    put_to_sleep_twice,
    wake_twice,
)
