"""Runs the tournaments: starts their games, reports the results, and pairs each next round.

It looks at how things stand and proposes what is missing. So it needs no checkpoint, two may run at
once, and a crash or a restore can come anywhere.
"""

import asyncio
from contextlib import aclosing

from fivefold.api.problems import Refusal
from fivefold.engine import schedule
from fivefold.engine.job import Job, Progress
from fivefold.engine.sender import Sender
from fivefold.engine.throttle import Throttle
from fivefold.features.games import history as games
from fivefold.features.tournaments import history, use_cases
from fivefold.features.tournaments.history import GAMES, Fixture
from fivefold.features.tournaments.results import report_of
from fivefold.runtime.tasks import outcomes, stop
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

_LOOK_SECONDS = 0.2
_GAMES_PER_LOOK = 1000
_GAMES_AT_ONCE = 20
_TOURNAMENTS_PER_LOOK = 250


def directing(store: Store, sender: Sender) -> list[Job]:
    cursor, rounds = b"0", _Rounds(store, sender)

    async def look_at_games() -> Progress:
        nonlocal cursor
        scan = ("HSCAN", GAMES, cursor, "COUNT", _GAMES_PER_LOOK)
        # Confirmed, since a game must not start from a pairing that a failover could undo.
        cursor, pairs = await store.connection.one(GAMES, *scan, confirmed=True)
        stored = {game.decode(): fixture for game, fixture in fields_in(pairs).items()}
        idle = await use_cases.not_in_play(store, stored)
        fixtures = {one: history.decode_fixture(stored[one]) for one in idle}
        return Progress(await _report_and_start(store, sender, fixtures), more=cursor != b"0")

    own, games_logs = history.PARTITION.log, [log.stream for log in games.logs(store)]
    return [
        Job(
            "tournament games",
            look_at_games,
            follows=[own, *games_logs],
            throttle=Throttle(_LOOK_SECONDS),
        ),
        Job(
            "tournament rounds",
            rounds.look,
            follows=[own],
            throttle=Throttle(_LOOK_SECONDS),
            holding=lambda: aclosing(rounds),
        ),
    ]


async def _report_and_start(store: Store, sender: Sender, idle: dict[str, Fixture]) -> int:
    """Gives how many games it has reported or started."""
    limit, absent, reported = asyncio.Semaphore(_GAMES_AT_ONCE), {}, []

    async def look_at(game: str, fixture: Fixture) -> None:
        async with limit:
            if not (events := await games.read_events(store, game)):
                absent[game] = fixture
            elif report := report_of(game, fixture.players, events):
                await use_cases.ask(sender, fixture.tournament, "", report)
                reported.append(game)

    # One damaged game must not keep the others from starting.
    failures = await outcomes(look_at(*one) for one in idle.items())
    await use_cases.start_games(sender, absent)
    for failure in filter(None, failures):
        raise failure
    return len(absent) + len(reported)


class _Rounds:
    """Advances the tournaments that are due, each in a task, so that none holds up another."""

    def __init__(self, store: Store, sender: Sender) -> None:
        self._store = store
        self._sender = sender
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, Exception] = {}

    async def look(self) -> Progress:
        soonest = await schedule.earliest(self._store, history.PARTITION, _TOURNAMENTS_PER_LOOK)
        now = self._store.clock.now()
        due = [one for one, at in soonest if at <= now]
        self._tasks = {one: task for one, task in self._tasks.items() if not task.done()}
        self._failures = {one: self._failures[one] for one in due if one in self._failures}
        for one in due:
            if one not in self._tasks:
                self._tasks[one] = asyncio.create_task(self._advance(one))
        for one, error in self._failures.items():
            kind = StoreError if isinstance(error, StoreError | Refusal) else RuntimeError
            raise kind(f"Tournament {one} cannot go on: {error}") from error
        if due:
            return Progress(more=True, again_in=_LOOK_SECONDS)
        return Progress(again_in=(soonest[0][1] - now) / 1000 if soonest else None)

    async def aclose(self) -> None:
        await stop(*self._tasks.values())

    async def _advance(self, tournament: str) -> None:
        try:
            await use_cases.advance(self._store, self._sender, tournament)
            self._failures.pop(tournament, None)
        except Exception as error:
            self._failures[tournament] = error
