"""What can go wrong with the archive. The stage runs with `--archive-after 0`."""

import signal
from contextlib import suppress

import psutil

from fivefold.engine import archiver
from tests.faults import traps
from tests.support.processes import frozen
from tests.support.waiting import until


def _kill_before(step):
    def fault(stage, _chance):
        extra = stage.extras["ranking"]
        if traps.catch(stage.copy, step, signal.SIGKILL) == extra.process.pid:
            extra.kill()
            extra.start(wait=False)

    fault.__name__ = f"kill_archiver_before_{step}"
    return fault


def run_two_archivers(stage, chance):
    """One wakes in the middle of a step that the other has taken over."""
    step = chance.choice(list(traps.BEFORE))
    sleeper = psutil.Process(traps.catch(stage.copy, step, signal.SIGSTOP))
    try:
        until(lambda: sleeper.pid not in stage.leases(archiver.NAME), 60, "the lease to run out")
        before = stage.archived()
        # It may sleep with a lock that the other needs.
        with suppress(AssertionError):
            until(
                lambda: all(now > then for now, then in zip(stage.archived(), before, strict=True)),
                3,
            )
    finally:
        sleeper.resume()


def stop_postgres(stage, _chance):
    stage.postgres.stop()
    see_play_go_on(stage)
    stage.postgres.start()


def kill_postgres(stage, _chance):
    stage.postgres.kill()
    see_play_go_on(stage)
    stage.postgres.start()


def freeze_postgres(stage, _chance):
    with frozen(*stage.postgres.family()):
        see_play_go_on(stage)


_OF_THE_ARCHIVER = (*map(_kill_before, traps.BEFORE), run_two_archivers)
ARCHIVE_FAULTS = {
    None: (),
    "sqlite": _OF_THE_ARCHIVER,
    "postgresql": (*_OF_THE_ARCHIVER, stop_postgres, kill_postgres, freeze_postgres),
}


def see_play_go_on(stage):
    before = stage.logged()
    until(lambda: stage.logged() >= before + 4, 90, "games to end and begin with no archive")
