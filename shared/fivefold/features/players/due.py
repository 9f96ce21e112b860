"""The players who are due a clean-up, and those whose bans end."""

from fivefold.features.players import keys as player_keys
from fivefold.store.opening import Store


async def clean_ups(store: Store, before: int) -> list[str]:
    """Players who were erased or banned by then, and whose games may not all have been ended."""
    return await _due(store, player_keys.LEAVING, before)


async def bans_run_out(store: Store) -> list[str]:
    return await _due(store, player_keys.BAN_ENDS, store.clock.now())


async def next_ban_end(store: Store) -> float | None:
    key = player_keys.BAN_ENDS
    first = await store.connection.one(key, "ZRANGE", key, 0, 0, "WITHSCORES")
    return float(first[1]) if first else None


async def _due(store: Store, key: str, by: int) -> list[str]:
    found = await store.connection.one(key, "ZRANGE", key, "-inf", by, "BYSCORE", "LIMIT", 0, 100)
    return [player.decode() for player in found]


async def finish_clean_up(store: Store, player: str) -> None:
    await store.connection.one(player_keys.LEAVING, "ZREM", player_keys.LEAVING, player)
