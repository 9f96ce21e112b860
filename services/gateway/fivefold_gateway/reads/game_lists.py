"""Pages of games.

What was played in an ended game never changes, so it is read once and kept. Which games a page
has, and what operators have made of them, is read for every request.
"""

import asyncio
from collections.abc import Sequence

import msgspec

from fivefold.api import views
from fivefold.batches import batched
from fivefold.engine import archived
from fivefold.engine.archiver import whole_events
from fivefold.features.games import history, keys, lists
from fivefold.features.games.lists import GameFilter
from fivefold.features.games.summaries import summary
from fivefold.store.opening import Store
from fivefold_gateway.reads.games import GAMES_PER_READ, add_marks, add_origins, folded
from fivefold_gateway.reads.recent import Recent

_MOST_BYTES = 16 * 2**20
"""About 25,000 solo games."""
_SUMMARIES_PER_STEP = 25

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(views.Game).decode


class GameLists:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ended = Recent[str, bytes](_MOST_BYTES, len)

    async def own(
        self, player: str, which: GameFilter, cursor: str, limit: int
    ) -> views.Page[views.Game]:
        rows = await lists.read_rows(self._store, player, which, cursor, limit + 1)
        return await self._page(rows, limit)

    async def public(self, player: str, cursor: str, limit: int) -> views.Page[views.Game]:
        rows = await lists.read_public(self._store, player, cursor, limit + 1)
        return await self._page(rows, limit)

    async def in_play(self, cursor: str, limit: int) -> views.Page[views.Game]:
        page = await self._page(await lists.read_playing(self._store, cursor, limit + 1), limit)
        # The list follows a game's end a moment later.
        return views.Page([game for game in page.items if game.status == "playing"], page.next)

    def clear(self) -> None:
        self._ended.clear()

    async def _page(self, rows: list[str], limit: int) -> views.Page[views.Game]:
        listed = {lists.game_of(row): row for row in rows[:limit]}
        found = {game: _decode(kept) for game in listed if (kept := self._ended.get(game))}
        if len(found) < len(listed):
            found |= await self._read({one: listed[one] for one in listed if one not in found})
        games = [found[game] for game in listed if game in found]
        await add_origins(self._store, [game for game in games if len(game.seats) == 2])
        await add_marks(self._store, games)
        return views.Page(games, rows[limit - 1] if len(rows) > limit else None)

    async def _read(self, listed: dict[str, str]) -> dict[str, views.Game]:
        moved = [game for game, row in listed.items() if isinstance(row, lists.ArchivedRow)]
        found = await self._read_archived(moved)
        found |= await self._read_anywhere([game for game in listed if game not in found])
        for game in found.values():
            if game.status in ("finished", "declined"):
                self._ended.put(game.id, _encode(game))
        return found

    async def _read_archived(self, games: Sequence[str]) -> dict[str, views.Game]:
        """Takes one query, and leaves out any game that is not plain to read."""
        found = {}
        for some in batched(
            (await archived.fetch(self._store, games)).items(), _SUMMARIES_PER_STEP
        ):
            for game, packed in some:
                stream = archived.unpack(packed)
                if isinstance(stream, archived.Stream) and (shown := summary(game, stream.events)):
                    found[game] = shown
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
        return found

    async def _read_anywhere(self, games: Sequence[str]) -> dict[str, views.Game]:
        found = {}
        # Games of one partition share a round trip.
        in_order = sorted(games, key=lambda game: keys.partition_of(game).tag)
        for some in batched(in_order, GAMES_PER_READ):
            for game, entries in (await history.read_entries(self._store, some)).items():
                stored = None if isinstance(entries, Exception) else whole_events(entries)
                shown = summary(game, stored or ()) or await folded(self._store, game, entries)
                if shown:
                    found[game] = shown
        return found
