"""Pairs those who wait, and drops those who have gone.

It only proposes. The pools' worker decides, so two matchmakers at once do no harm.
"""

import asyncio
import itertools
import secrets
from collections.abc import Iterator

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.eventstore.idempotency import SERVER, new_key
from fivefold.eventstore.sender import Sender
from fivefold.games.history import game_exists, has_seed
from fivefold.players import accounts
from fivefold.pools import history, pairing, use_cases
from fivefold.pools.commands import Command, Drop, Pair
from fivefold.pools.state import Search
from fivefold.runtime import metrics
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of, both
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_LOOK_SECONDS = 0.2
_LOOKS_PER_SWEEP = 10
_SWEPT = 200
_AT_ONCE = 1000

_WAIT = metrics.Histogram("fivefold_game_search_seconds", "From joining a pool to being paired.")


async def keep_matching(store: Store, sender: Sender) -> None:
    complaint = Complaint("cannot match players; trying again")
    for look in itertools.count(1):
        await asyncio.sleep(_LOOK_SECONDS)
        try:
            is_sweep = not look % _LOOKS_PER_SWEEP
            commands = await _proposals(store, is_sweep)
            commands += await _finished(store) if is_sweep else []
            for start in range(0, len(commands), _AT_ONCE):
                some = commands[start : start + _AT_ONCE]
                await all_of(use_cases.ask(sender, "", command) for command in some)
            complaint.withdraw()
        except Exception as error:
            complaint.make(error, expected=(StoreError, Refusal))


async def _proposals(store: Store, is_sweep: bool) -> list[Command]:
    commands: list[Command] = []
    for waiting in (await history.read_waiting(store)).values():
        now = store.clock.now()
        if len(waiting) < (1 if is_sweep else 2) and all(
            lapses_at > now for lapses_at in waiting.values()
        ):
            continue
        searches, known = await both(
            history.read(store, waiting), accounts.get_many(store, waiting)
        )
        present = []
        for player, search in searches.items():
            if player not in known or known[player].hidden:
                commands.append(Drop(search, "barred"))
            elif waiting[player] <= now and not search.paired:
                commands.append(Drop(search, "lapsed"))
            elif not search.paired:
                present.append(search)
        commands += _pairs(store, present, known, now)
    return commands


def _pairs(
    store: Store, present: list[Search], known: dict[str, accounts.Account], now: int
) -> Iterator[Pair]:
    def may_play(one: str, other: str) -> bool:
        return one not in known[other].blocked and other not in known[one].blocked

    for pair in pairing.pairs(present, may_play, now):
        first, second = pair if secrets.randbits(1) else pair[::-1]
        game = ids.game_id(first.player, [second.player], new_key(), store.partitions, SERVER)
        for search in pair:
            _WAIT.observe(max(0, now - search.since) / 1000)
        yield Pair((first, second), game)


async def _finished(store: Store) -> list[Command]:
    """Searches whose games have ended, and whose players have not searched again."""

    async def is_over(game: str) -> bool:
        return await game_exists(store, game) and not await has_seed(store, game)

    some = (await history.read_some(store, _SWEPT)).values()
    games = {search: search.paired.game for search in some if search.paired}
    over = await all_of(map(is_over, games.values()))
    return [Drop(search, "over") for search in itertools.compress(games, over)]
