"""Replays tournaments, and holds each against its log, its games and what waits for it."""

from collections import defaultdict
from collections.abc import AsyncIterator

from fivefold.engine import streams
from fivefold.features.games.check import Finding
from fivefold.features.games.events import GameFinished
from fivefold.features.games.history import read_events
from fivefold.features.invitations.events import Terms
from fivefold.features.tournaments import history
from fivefold.features.tournaments.check import check_history
from fivefold.features.tournaments.events import Ending, Event
from fivefold.features.tournaments.history import GAMES, PARTITION
from fivefold.features.tournaments.state import Tournament, fold
from fivefold.store import reads
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold_game.director import winner_of
from fivefold_ops.audit.findings import Faults
from fivefold_ops.audit.invitations import has_duel
from fivefold_ops.audit.logs import checked_pages


async def check_tournaments(store: Store, only: str = "") -> tuple[Faults, int]:
    """The faults, and how many tournaments were checked."""
    requests = [
        (reads.LAST_ID, PARTITION.log),
        ("HGETALL", GAMES),
        ("ZRANGE", PARTITION.schedule, 0, -1, "WITHSCORES"),
    ]
    last, *stored = replies = await reads.read_atomically(store, requests)
    if any(isinstance(reply, Exception) for reply in replies):
        raise Damaged("A key of the tournaments has the wrong type. Restore a backup.")
    faults, count, logged = Faults(), 0, defaultdict[str, list[Event]](list)

    async def check(tournament: str, events: list[Event]) -> None:
        nonlocal count
        count += 1
        async for expected, found in _check(store, tournament, events):
            faults.add([Finding(None, None, "tournament", f"for {tournament} {expected}", found)])

    end, decode = streams.number_of(last), history.decode_log_entry
    async for page in checked_pages(store, PARTITION.log, end, decode, "tournament", faults):
        for entry in (entry for entry in page.values() if only in ("", entry.tournament)):
            logged[entry.tournament].append(entry.event)
            if isinstance(entry.event, Ending):
                await check(entry.tournament, logged.pop(entry.tournament))
    for tournament, events in logged.items():
        await check(tournament, events)
    if not (only or faults.count):
        running = [fold(*one) for one in logged.items()]
        faults.add(_check_waiting(running, *map(reads.fields_in, stored)))
    return faults, count


async def _check(store: Store, name: str, logged: list[Event]) -> AsyncIterator[tuple[str, str]]:
    try:
        stored = await history.read_events(store, name)
    except Damaged as damage:
        yield "its events", str(damage)
        return
    if (stored if isinstance(logged[-1], Ending) else stored[: len(logged)]) != logged:
        yield "the same events in its stream as in the log", "others"
    if fault := check_history(name, logged, store.partitions):
        yield f"at version {fault[0]}: {fault[1]}", fault[2]
        return
    tournament = fold(name, logged)
    terms = Terms(tournament.terms.rules, False, tournament.terms.turn_seconds, auto_claim=True)
    for players, game in (pairing for pairings in tournament.rounds for pairing in pairings):
        if game is None or game not in tournament.winners:
            continue
        if not await has_duel(store, game, players, terms):
            yield f"the duel {game} on its terms", "none"
        elif not isinstance(end := (await read_events(store, game))[-1], GameFinished):
            yield f"the game {game} to have finished", "that it has not"
        elif (winner := winner_of(players, end)) != (noted := tournament.winners[game]):
            yield f"in {game} the winner {winner or 'nobody'}", noted or "a tie"


def _check_waiting(
    running: list[Tournament], games: dict[bytes, bytes], schedule: dict[bytes, bytes]
) -> list[Finding]:
    fixtures = (item for one in running for item in history.fixtures_of(one).items())
    due_games = {game.encode(): streams.encode(fixture) for game, fixture in fixtures}
    due_times = {one.id.encode(): b"%d" % one.due_at for one in running if one.due_at}
    return [
        Finding(
            None,
            None,
            "tournament",
            f"in {key} what the log gives for {reads.text(name)}",
            "another",
        )
        for key, due, found in (
            (GAMES, due_games, games),
            (PARTITION.schedule, due_times, schedule),
        )
        for name in sorted(due.keys() | found.keys())
        if due.get(name) != found.get(name)
    ]
