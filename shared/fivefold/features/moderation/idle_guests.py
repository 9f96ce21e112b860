"""Removes the guests who have had no game 90 days after joining.

A guest's first game may be on its way at that very moment. So the account is set aside until no
such command can fire any more, and is put back if one has.
"""

from collections.abc import AsyncIterator, Collection
from contextlib import suppress

import msgspec

from fivefold.engine import projections, queue
from fivefold.engine.job import Job, Progress
from fivefold.features.games import history, lists
from fivefold.features.invitations.history import open_key
from fivefold.features.players import accounts, removal
from fivefold.features.pools import history as pools
from fivefold.features.tournaments.use_cases import joined_by
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

KEPT_MS = 90 * 24 * 3600 * 1000

_PASS_MS = 3600 * 1000
_SETTLED_MS = 4 * queue.COMMAND_LIFE_MS
_MOST_SET_ASIDE = 5000


def removing_idle_guests(store: Store) -> Job:
    """The job walks the accounts once an hour, so it needs no list that an older store lacks."""
    pages: AsyncIterator[dict[bytes, bytes]] | None = None
    began: int | None = None

    async def step() -> Progress:
        nonlocal pages, began
        if store.clock.step:
            return Progress()
        now = store.clock.now()
        done, waiting = await _finish(store, now)
        if pages is None and (began is None or not 0 <= now - began < _PASS_MS):
            pages, began = accounts.walk_stored(store), now
        try:
            while pages is not None and waiting < _MOST_SET_ASIDE:
                if (page := await anext(pages, None)) is None:
                    pages = None
                elif found := await _set_aside(store, page, now):
                    return Progress(done + found, more=True)
        except BaseException:
            # A walk cannot go on after a failure, so the next step begins it again.
            pages = began = None
            raise
        return Progress(done)

    return Job("idle guests", step)


async def _set_aside(store: Store, page: dict[bytes, bytes], now: int) -> int:
    old = {}
    for stored in page.values():
        # A damaged account is for the audit to report.
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            account = accounts.decode(stored)
            if account.guest and not account.external and account.created_at <= now - KEPT_MS:
                old[account.id] = stored
    idle = await _idle(store, old)
    return sum(await all_of(removal.set_aside(store, player, old[player]) for player in idle))


async def _finish(store: Store, now: int) -> tuple[int, int]:
    """Deletes or puts back the accounts that are due. Returns their number, and the others'."""
    aside = await removal.read_set_aside(store)
    due = {player for player, one in aside.items() if abs(now - one.at) >= _SETTLED_MS}
    idle = await _idle(store, due)
    for player in due - idle:
        await removal.put_back(store, player, aside[player])
    await removal.delete(store, idle)
    return len(due), len(aside) - len(due)


async def _idle(store: Store, players: Collection[str]) -> set[str]:
    """Returns those who have no game, and nothing that could give them one."""
    idle = await _without_listed_games(store, players)
    if not idle:
        return idle
    # These come before the last look at the games, since each of them may turn into a game.
    idle -= (await pools.read(store, idle)).keys()
    for player in list(idle):
        key = open_key(player)
        if await store.connection.one(key, "EXISTS", key) or await joined_by(store, player):
            idle.remove(player)
    logs = [str(partition) for partition in range(store.partitions)]
    _, checkpoints = await projections.locate(store, lists.LISTS, logs)
    idle = await _without_listed_games(store, idle)
    # The lists may be behind; the logs have the rest.
    for partition, log in enumerate(logs) if idle else ():
        async for _, entry in history.walk_log(store, partition, checkpoints[log]):
            idle.difference_update(entry.players)
    return idle


async def _without_listed_games(store: Store, players: Collection[str]) -> set[str]:
    return set(players) - await lists.having_games(store, players) if players else set()
