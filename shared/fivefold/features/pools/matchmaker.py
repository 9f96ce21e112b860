"""Pairs those who wait, and drops those who have gone.

It only proposes. The pools' worker decides, so two matchmakers at once do no harm.
"""

import itertools
import secrets
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from fivefold import ids
from fivefold.batches import batched
from fivefold.engine.idempotency import SERVER, new_key
from fivefold.engine.job import Job, Progress
from fivefold.engine.sender import Sender
from fivefold.engine.throttle import Throttle
from fivefold.features.games.history import game_exists, has_seed
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.pools import history, pairing, recent, use_cases
from fivefold.features.pools.commands import Command, Drop, Pair
from fivefold.features.pools.events import Pool
from fivefold.features.pools.state import Search
from fivefold.runtime import metrics
from fivefold.runtime.tasks import all_of, both
from fivefold.store.opening import Store

_LOOK_SECONDS = 0.2
_SWEEP_MS = 2000
_SWEPT = 200
_AT_ONCE = 1000


@cache
def _waits() -> metrics.Histogram:
    """Makes the metric on first need, since every service imports this but only one reports it."""
    return metrics.Histogram("fivefold_game_search_seconds", "From joining a pool to being paired.")


def matching(store: Store, sender: Sender) -> Job:
    swept_at = 0
    _waits()

    async def step() -> Progress:
        nonlocal swept_at
        offered = await history.read_pools(store)
        pools = [one for one in (await history.read_waiting(store, offered)).values() if one]
        commands = await _proposals(store, pools, offered)
        if abs(store.clock.now() - swept_at) > _SWEEP_MS:
            swept_at = store.clock.now()
            commands += await _finished(store)
        for some in batched(commands, _AT_ONCE):
            await all_of(use_cases.ask(sender, "", command) for command in some)
        # Time alone widens a search, and lets one lapse.
        delays = (_LOOK_SECONDS if len(waiting) > 1 else 1 for waiting in pools)
        return Progress(len(commands), again_in=min(delays, default=None))

    return Job(
        "matchmaker", step, follows=[history.PARTITION.log], throttle=Throttle(_LOOK_SECONDS)
    )


async def _proposals(
    store: Store, pools: Iterable[Mapping[str, float]], offered: Mapping[Pool, bool]
) -> list[Command]:
    """Each pool maps its players to when their searches lapse."""
    commands: list[Command] = []
    for waiting in pools:
        now = store.clock.now()
        searches, known = await both(
            history.read(store, waiting), accounts.get_many(store, waiting)
        )
        present = []
        for player, search in searches.items():
            if player not in known or known[player].hidden:
                commands.append(Drop(search, "barred"))
            elif not offered.get(search.pool, True) and not search.paired:
                commands.append(Drop(search, "retired"))
            elif waiting[player] <= now and not search.paired:
                commands.append(Drop(search, "lapsed"))
            elif not search.paired:
                present.append(search)
        commands += _proposed(store, await _pairs(store, present, known, now), now)
    return commands


async def _pairs(
    store: Store, present: list[Search], known: dict[str, Account], now: int
) -> list[tuple[Search, Search]]:
    def may_play(one: str, other: str) -> bool:
        return one not in known[other].blocked and other not in known[one].blocked

    # Players' games are read only when there is somebody to pair.
    if not pairing.pairs(present, may_play, now):
        return []
    players = [search.player for search in present]
    found = await all_of(recent.hindrances(store, player) for player in players)
    return pairing.unhindered_pairs(present, dict(zip(players, found, strict=True)), may_play, now)


def _proposed(store: Store, pairs: list[tuple[Search, Search]], now: int) -> Iterator[Pair]:
    for pair in pairs:
        first, second = pair if secrets.randbits(1) else pair[::-1]
        game = ids.game_id(first.player, [second.player], new_key(), store.partitions, SERVER)
        for search in pair:
            _waits().observe(max(0, now - search.since) / 1000)
        yield Pair((first, second), game)


async def _finished(store: Store) -> list[Command]:
    """Searches whose games have ended, and whose players have not searched again."""

    async def is_over(game: str) -> bool:
        return await game_exists(store, game) and not await has_seed(store, game)

    some = (await history.read_some(store, _SWEPT)).values()
    games = {search: search.paired.game for search in some if search.paired}
    over = await all_of(map(is_over, games.values()))
    return [Drop(search, "over") for search in itertools.compress(games, over)]
