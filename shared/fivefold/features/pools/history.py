"""How the pools are stored and read.

They are one aggregate, whose stream is its partition's log. The searches are stored beside it in
the same commit, so nothing ever has to fold the log.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

import msgspec

from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.commit import Derived, Writes
from fivefold.engine.partition import Partition
from fivefold.features.pools.events import Event, Pool
from fivefold.features.pools.state import PATIENCE_MS, Search, Searches, evolve, players_in
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in


class _PoolsPartition(Partition):
    def stream(self, aggregate_id: str) -> str:
        return self.log


PARTITION = _PoolsPartition("pools", "q", "")
SEARCHES = PARTITION.key("searches")
MATCHES = "matches"
"""The reaction that starts the duel of each pair."""

_PER_READ = 1000

decode_event = msgspec.msgpack.Decoder(Event).decode
decode_search = msgspec.msgpack.Decoder(Search).decode


def waiting_key(pool: Pool) -> str:
    """The key of a pool's players, who are scored by when they are dropped."""
    return PARTITION.key(f"waiting:{pool.rules}/{pool.turn_seconds}")


async def read_pools(store: Store) -> dict[Pool, bool]:
    """Every pool, with whether its rule set is offered."""
    listed = (await catalogue.read_all(store)).items()
    return {Pool(rules, pace): not one.retired for rules, one in listed for pace in PATIENCE_MS}


def derived(searches: Searches, now: int) -> Derived:
    found: dict[tuple[str, str], bytes | int] = {}
    for player, search in searches.items():
        found[SEARCHES, player] = streams.encode(search)
        if not search.paired:
            found[waiting_key(search.pool), player] = _lapses_at(search, now)
    return found


async def restore(store: Store, events: list[Event]) -> Writes:
    before = await read(store, {player for event in events for player in players_in(event)})
    after, writes = dict(before), Writes()
    for event in events:
        evolve(after, event)
    writes.update(derived(before, 0), derived(after, store.clock.now()))
    return writes


async def keep_alive(store: Store, search: Search) -> None:
    key, lapses_at = waiting_key(search.pool), _lapses_at(search, store.clock.now())
    await store.connection.one(key, "ZADD", key, "XX", lapses_at, search.player)


async def read(store: Store, players: Collection[str], *, confirmed: bool = False) -> Searches:
    requests = [("HMGET", SEARCHES, *part) for part in batched(players, _PER_READ)]
    replies = await store.connection.read(SEARCHES, requests, confirmed=confirmed)
    return readable(raw for reply in replies for raw in reply if raw)


async def read_some(store: Store, count: int) -> Searches:
    """Returns a random sample of the searches."""
    pairs = await store.connection.one(SEARCHES, "HRANDFIELD", SEARCHES, count, "WITHVALUES")
    return readable(pairs[1::2])


def readable(stored: Iterable[bytes]) -> Searches:
    """A damaged one counts as none, so its player can search again. `fivefold audit` reports it."""
    found = {}
    for raw in stored:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            search = decode_search(raw)
            found[search.player] = search
    return found


async def read_waiting(store: Store, pools: Collection[Pool]) -> dict[Pool, dict[str, float]]:
    """Each pool's players, with the time at which they are dropped."""
    requests = [("ZRANGE", waiting_key(pool), 0, -1, "WITHSCORES") for pool in pools]
    return {
        pool: {player.decode(): float(at) for player, at in fields_in(pairs).items()}
        for pool, pairs in zip(pools, await store.connection.read(SEARCHES, requests), strict=True)
    }


async def count_waiting(store: Store) -> dict[Pool, int]:
    """How many players wait in each pool that is offered."""
    pools = [pool for pool, offered in (await read_pools(store)).items() if offered]
    counts = await store.connection.read(SEARCHES, [("ZCARD", waiting_key(pool)) for pool in pools])
    return dict(zip(pools, counts, strict=True))


def _lapses_at(search: Search, now: int) -> int:
    return now + PATIENCE_MS.get(search.pool.turn_seconds, 0)
