"""Where the duels came from that the server started before format 3. Their events do not say."""

import msgspec

from fivefold.features.games import keys
from fivefold.features.games.events import Terms
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

KEY = keys.PARTITIONS[0].key("origins")


async def read(store: Store, game: str) -> Terms | None:
    return (await read_many(store, [game])).get(game)


async def read_many(store: Store, games: list[str]) -> dict[str, Terms]:
    stored = await store.connection.one(KEY, "HMGET", KEY, *games) if games else []
    found = zip(games, stored, strict=True)
    return {game: msgspec.msgpack.decode(terms, type=Terms) for game, terms in found if terms}


async def write(store: Store, games: dict[str, Terms]) -> None:
    if pairs := [one for game in games for one in (game, msgspec.msgpack.encode(games[game]))]:
        await write_even_if_full(store.connection, "HSET", KEY, *pairs)
