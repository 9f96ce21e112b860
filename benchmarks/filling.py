"""Fills a store with finished, ranked solo games: `python -m benchmarks.filling URL GAMES`."""

import argparse
import asyncio
import multiprocessing
import os
import secrets
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from random import Random

from fivefold import ids
from fivefold.engine import archiver, idempotency
from fivefold.engine.archived import Stream
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Command, Forfeit, Roll, Score, Start
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import GameFinished, GameStarted
from fivefold.features.games.feature import GAMES
from fivefold.features.games.history import LogEntry
from fivefold.features.games.state import Game, evolve
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.names import guest_name
from fivefold.rules import RELEASED
from fivefold.store.opening import Store, StoreSettings, open_store
from fivefold_ranking.rebuild import rebuild
from tests.support.games import commit_beside_workers

_WHOLE_GAMES_PER_JOB = 500
_GAMES_PER_PLAYER = 5

_Seat = tuple[str, str, int]
"""A player, a rule set, and the throws in each turn."""


def fill(
    url: str,
    games: int,
    *,
    players: int = 0,
    throws: int = 1,
    rules: str | None = None,
    archive_url: str | None = None,
    whole_one_in: int = 1,
    guests: list[str] | None = None,
    project: bool = True,
) -> list[str]:
    """Adds games that finish now, brings the boards up to date, and gives the players' ids.

    Every game goes through `decide` and the commit script, so the store audits clean. Services may
    be running. There is a new guest for every five games, unless `players` says how many. A turn
    has `throws` throws: 1 gives about 29 events a game, and 3 about 80, like real play. The games
    take turns among the rule sets, unless `rules` names one.

    With `archive_url` they go straight to the archive, as in a restore, and no service may run.
    Of every `whole_one_in` games, all but one are given up before their first throw.
    `guests` are the players of an earlier call, and without `project` the boards are left behind.
    """
    guests = guests or new_guests(players or max(1, games // _GAMES_PER_PLAYER))
    names = [rules] if rules else list(RELEASED)
    random, size = Random(1), _WHOLE_GAMES_PER_JOB * whole_one_in
    seats = [
        (
            guests[n % len(guests)],
            names[n % len(names)],
            0 if n and random.randrange(whole_one_in) else throws,
        )
        for n in range(games)
    ]
    jobs = [seats[start : start + size] for start in range(0, games, size)]
    asyncio.run(_fill(StoreSettings(url, archive_url=archive_url), guests, jobs, project))
    return guests


def new_guests(count: int) -> list[str]:
    return [ids.player_id(secrets.token_bytes(10)) for _ in range(count)]


async def _fill(
    settings: StoreSettings, guests: list[str], jobs: list[list[_Seat]], project: bool
) -> None:
    async with open_store(settings, patience=60) as store:
        store.restoring, turn = settings.archive_url is not None, asyncio.Lock()
        for start in range(0, len(guests), 1000):
            await asyncio.gather(*(_join(store, guest) for guest in guests[start : start + 1000]))
        workers, loop = os.cpu_count() or 1, asyncio.get_running_loop()
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:

            async def work() -> None:
                while jobs:
                    job = (jobs.pop(), store.partitions, store.clock.now())
                    made = await loop.run_in_executor(pool, _play_all, *job)
                    for partition, writes in made.items():
                        home = game_keys.PARTITIONS[partition]
                        if store.restoring:
                            async with turn:
                                await _archive(store, home, writes)
                        else:
                            await commit_beside_workers(store, home, writes)

            await asyncio.gather(*(work() for _ in range(workers + 1)))
        if project:
            await rebuild(store)


async def _archive(store: Store, home: Partition, writes: Writes) -> None:
    events: defaultdict[str, list[bytes]] = defaultdict(list)
    for stream, entry in zip(writes.streams, writes.entries, strict=True):
        events[stream].append(entry)
    logged = Writes()
    for entry in events.pop(home.log):
        logged.append(home.log, entry)
    games = {stream.rpartition(":")[2]: Stream(some, {}) for stream, some in events.items()}
    await archiver.take_in(store, home, games)
    await commit_beside_workers(store, home, logged)
    while await archiver.step(store, home, GAMES.history.entries, None, None, len(writes.entries)):
        pass


async def _join(store: Store, guest: str) -> None:
    await accounts.create(store, Account(guest, guest_name(guest), store.clock.now(), True))


def _play_all(seats: list[_Seat], partitions: int, now: int) -> dict[int, Writes]:
    made: defaultdict[int, Writes] = defaultdict(Writes)
    random = Random()
    for player, rules, throws in seats:
        game = Game(ids.game_id(player, (), secrets.token_hex(8), partitions))
        context = Context(player, now, secrets.token_bytes(32))
        partition = ids.partition_of(game.id)
        writes, stream = made[partition], game_keys.stream(game.id)
        for command in _commands(game, rules, throws, random):
            context.idempotency_hash = random.randbytes(12)
            for event in decide(game, command, context):
                evolve(game, event)
                writes.streams.append(stream)
                writes.entries.append(history.encode(event))
                if isinstance(event, (GameStarted, GameFinished)):
                    key = context.idempotency_hash[: idempotency.KEY_HASH_BYTES]
                    entry = LogEntry(
                        game.id, game.version, key, now, rules, (player,), False, event
                    )
                    writes.streams.append(game_keys.PARTITIONS[partition].log)
                    writes.entries.append(history.encode(entry))
    return made


def _commands(game: Game, rules: str, throws: int, random: Random) -> Iterator[Command]:
    yield Start(rules)
    if not throws:
        yield Forfeit()
    while not game.ended:
        for throw in range(throws):
            yield Roll(random.randbytes(8).hex(), tuple(range(throw + 1)) if throw else None)
        options = game.rules.options(game.dice, game.seats[0].card)
        yield Score(max(options, key=options.__getitem__), cross_off=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("games", type=int)
    parser.add_argument("--players", type=int, default=0)
    parser.add_argument("--throws", type=int, choices=(1, 2, 3), default=1)
    asked = parser.parse_args()
    fill(asked.url, asked.games, players=asked.players, throws=asked.throws)
