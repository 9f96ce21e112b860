"""One run: a crowd plays, faults strike, and then the store is held against what clients saw."""

import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from tests.faults import backup_faults, checks
from tests.faults.archive_faults import ARCHIVE_FAULTS
from tests.faults.clock_faults import CLOCK_FAULTS
from tests.faults.crowd import Crowd
from tests.faults.faults import FAULTS, ONLY_ON, kill_game_worker, kill_gateway, kill_redis
from tests.faults.sidelines import SIDELINES
from tests.faults.sleep_faults import SLEEP_FAULTS
from tests.faults.stage import Stage

_KILLS = (kill_gateway, kill_game_worker, kill_redis)


@dataclass
class Report:
    faults: dict
    games: int
    archived_log_entries: int
    steps_of_sleep: int
    looks_back: int
    acknowledged: int
    refused: int
    retries: dict
    seconds: int
    findings: list
    sidelines: dict


def usual_faults(store, archive):
    with_archive = (*SLEEP_FAULTS, *backup_faults.BACKUP_FAULTS) if archive else ()
    return [*FAULTS, *ONLY_ON[store], *ARCHIVE_FAULTS[archive], *with_archive]


def run(
    folder,
    count,
    seed,
    store="embedded",
    without=None,
    kinds=None,
    say=print,
    archive=None,
    slower=1,
    sleeps=False,
):
    """The seed fixes the faults and their order, but not how they fall between commands."""
    chance, began = random.Random(seed), time.monotonic()
    kinds = kinds or usual_faults(store, archive)
    # Dealt like cards, so that even a short run has every kind.
    plan = [one for _ in range(count) for one in chance.sample(kinds, len(kinds))][:count]
    struck = Counter()
    steps_clock = any(kind in CLOCK_FAULTS for kind in kinds)
    sleeps = sleeps or any(kind in SLEEP_FAULTS for kind in kinds)
    with Stage(folder, store, archive, without, steps_clock=steps_clock, sleeps=sleeps) as stage:
        # A copy without a safeguard must be caught by the crowd's own checks.
        sidelines = [] if without else [kind(stage, seed, slower) for kind in SIDELINES]
        with ExitStack() as playing:
            for sideline in sidelines:
                playing.enter_context(sideline)
            crowd = playing.enter_context(Crowd(stage.urls, seed, slower=slower, pauses=sleeps))
            crowd.plays_on()
            for number, (fault, following) in enumerate(zip(plan, [*plan[1:], None], strict=True)):
                if crowd.ledger.alarms:
                    break
                say(f"{number + 1:4}/{count} {fault.__name__}, after {crowd.ledger.moves} moves")
                fault(stage, chance)
                struck[fault.__name__] += 1
                # Half of the kills come before the stage has recovered from the last fault.
                if following not in _KILLS or chance.random() < 0.5:
                    stage.heal()
                    crowd.plays_on()
        found = [finding for sideline in sidelines for finding in sideline.findings()]
        found += checks.findings(crowd, stage.up.url, *stage.store)
        found += backup_faults.findings(stage)
        archived, slept = sum(stage.archived()), stage.slept()
    ledger = crowd.ledger
    return Report(
        *(dict(struck), len(ledger.acknowledged), archived, slept, ledger.looks_back),
        *(ledger.moves, len(ledger.refused)),
        *(dict(ledger.setbacks), round(time.monotonic() - began), found),
        {type(one).__name__.lower(): one.count for one in sidelines},
    )
