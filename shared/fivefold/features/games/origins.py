"""Where the duels came from that the server started before format 3. Their events do not say."""

import msgspec

from fivefold.features.games import keys
from fivefold.features.games.events import Terms
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

KEY = keys.PARTITIONS[0].key("origins")


async def read(store: Store, game: str) -> Terms | None:
    stored = await store.connection.one(KEY, "HGET", KEY, game)
    return msgspec.msgpack.decode(stored, type=Terms) if stored else None


async def write(store: Store, games: dict[str, Terms]) -> None:
    if pairs := [one for game in games for one in (game, msgspec.msgpack.encode(games[game]))]:
        await write_even_if_full(store.connection, "HSET", KEY, *pairs)
