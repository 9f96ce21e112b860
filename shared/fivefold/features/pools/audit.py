"""Replays the pools' log, and holds it against the stored searches and the duels."""

from fivefold.engine import reaction, streams
from fivefold.features.findings import Faults, checked_pages
from fivefold.features.games.check import Finding
from fivefold.features.games.duels import has_duel
from fivefold.features.pools import history
from fivefold.features.pools.events import Event, Paired, SearchBegan
from fivefold.features.pools.history import PARTITION, SEARCHES
from fivefold.features.pools.state import Searches, evolve
from fivefold.store import reads, replies
from fivefold.store.connection import Request
from fivefold.store.opening import Store


async def check_pools(store: Store) -> Faults:
    started = await reaction.checkpoint_of(store, PARTITION, history.MATCHES)
    pools = await history.read_pools(store)
    requests: list[Request] = [(reads.LAST_ID, PARTITION.log), ("HVALS", SEARCHES)]
    requests += [("ZRANGE", history.waiting_key(pool), 0, -1) for pool in pools]
    last, stored, *waiting = await reads.read_undamaged(store, requests, "the pools")
    faults, searches, end = Faults(), Searches(), streams.number_of(last)
    async for page in checked_pages(
        store, PARTITION.log, end, history.decode_event, "search", faults
    ):
        for number, event in page.items():
            if not _follows(searches, event):
                faults.add(
                    [_finding(None, "one search for a player, one game for a search", event)]
                )
            if (
                isinstance(event, Paired)
                and number <= started
                and not await has_duel(store, event.game, event.players, *event.pool)
            ):
                faults.add([_finding(event.game, "the duel of a pair, on its terms", "none")])
            evolve(searches, event)
    found = history.readable(stored)
    for player in sorted(searches.keys() | found.keys()):
        if searches.get(player) != found.get(player):
            faults.add([_finding(None, searches.get(player) or "none", found.get(player))])
    # Keep-alives move the scores, so only the members are compared.
    due = history.derived(searches, 0)
    for pool, listed in zip(pools, waiting, strict=True):
        expected = {player for key, player in due if key == history.waiting_key(pool)}
        for player in sorted(expected ^ set(map(replies.text, listed))):
            faults.add([_finding(None, f"those who wait in {pool}", f"a difference at {player}")])
    return faults


def _follows(searches: Searches, event: Event) -> bool:
    if not isinstance(event, Paired):
        return (event.player in searches) != isinstance(event, SearchBegan)
    both = [searches.get(player) for player in set(event.players)]
    return len(both) == 2 and all(one and not one.paired and one.pool == event.pool for one in both)


def _finding(game: str | None, expected: object, found: object) -> Finding:
    return Finding(game, None, "search", str(expected), str(found))
