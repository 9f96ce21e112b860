"""Runs the tournaments: starts their games, reports the results, and pairs each next round.

It looks at how things stand and proposes what is missing. So it needs no checkpoint, two may run at
once, and a crash or a restore can come anywhere.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from fivefold.api.problems import Refusal
from fivefold.eventstore import schedule
from fivefold.eventstore.sender import Sender
from fivefold.games import history as games
from fivefold.games.events import GameFinished
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of, outcomes, stop
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.reads import fields_in
from fivefold.tournaments import history, use_cases
from fivefold.tournaments.commands import Report
from fivefold.tournaments.history import GAMES, Fixture

_LOOK_SECONDS = 0.2
_GAMES_PER_LOOK = 1000
_GAMES_AT_ONCE = 20
_TOURNAMENTS_PER_LOOK = 250

_Advancing = dict[str, asyncio.Task[None]]


async def keep_directing(store: Store, sender: Sender) -> None:
    cursor = b"0"

    async def look_at_games() -> None:
        nonlocal cursor
        scan = ("HSCAN", GAMES, cursor, "COUNT", _GAMES_PER_LOOK)
        # Confirmed, since a game must not start from a pairing that a failover could undo.
        cursor, pairs = await store.link.one(GAMES, *scan, confirmed=True)
        stored = {game.decode(): fixture for game, fixture in fields_in(pairs).items()}
        idle = await use_cases.not_in_play(store, stored)
        await _report_and_start(
            store, sender, {one: history.decode_fixture(stored[one]) for one in idle}
        )

    advancing: _Advancing = {}
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_repeat(look_at_games))
            tasks.create_task(_repeat(partial(_look_at_schedule, store, sender, advancing)))
    finally:
        await stop(*advancing.values())


async def _repeat(look: Callable[[], Awaitable[None]]) -> None:
    complaint = Complaint("cannot run a tournament; trying again")
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        try:
            await look()
            complaint.withdraw()
        except Exception as error:
            complaint.make(error, expected=(StoreError, Refusal))


async def _report_and_start(store: Store, sender: Sender, idle: dict[str, Fixture]) -> None:
    turn, absent = asyncio.Semaphore(_GAMES_AT_ONCE), {}

    async def look_at(game: str, fixture: Fixture) -> None:
        async with turn:
            if not (events := await games.read_events(store, game)):
                absent[game] = fixture
            elif isinstance(end := events[-1], GameFinished):
                report = Report(game, winner_of(fixture.players, end))
                await use_cases.ask(sender, fixture.tournament, "", report)

    # One damaged game must not keep the others from starting.
    failures = await outcomes(look_at(*one) for one in idle.items())
    await use_cases.start_games(sender, absent)
    for failure in filter(None, failures):
        raise failure


def winner_of(players: tuple[str, ...], end: GameFinished) -> str | None:
    seats = zip(players, end.seats, strict=True)
    return next((player for player, seat in seats if seat.result == "win"), None)


async def _look_at_schedule(store: Store, sender: Sender, advancing: _Advancing) -> None:
    """It waits for no tournament, so one that is slow to pair holds up no other."""
    soonest = await schedule.earliest(store, history.HOME, _TOURNAMENTS_PER_LOOK)
    ended = [advancing.pop(one) for one, task in list(advancing.items()) if task.done()]
    for one, at in soonest:
        if at <= store.clock.now() and one not in advancing:
            advancing[one] = asyncio.create_task(use_cases.advance(store, sender, one))
    await all_of(ended)
