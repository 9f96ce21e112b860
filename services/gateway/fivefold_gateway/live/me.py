"""One player's games and inbox: a snapshot, then changes."""

from collections import deque
from contextlib import suppress

import msgspec

from fivefold.api import views
from fivefold.features.games import lists
from fivefold.features.players import accounts
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message
from fivefold_gateway.reads.games import read_games
from fivefold_gateway.reads.players import read_inbox

SNAPSHOT_GAMES = 50

_INBOX_ITEMS = 20
_CHANGES_KEPT = 256
_GAMES_REMEMBERED = 500


class MeTopic(Topic):
    def __init__(self, store: Store, player: str) -> None:
        self._store = store
        self._player = player
        self._stages: dict[str, tuple[object, ...]] = {}
        self._inbox: views.Inbox | None = None
        self._stale_games: set[str] = set()
        self._stale_inbox = self._stale_all = True
        self._changes: deque[Message] = deque(maxlen=_CHANGES_KEPT)
        self._count = 0
        super().__init__()

    def touch(self, game: str | None = None, *, inbox: bool = False) -> None:
        if game:
            self._stale_games.add(game)
        self._stale_inbox |= inbox
        self.poke()

    def catch_up(self) -> None:
        self._stale_all = True
        self.touch(inbox=True)

    def follows_a_move(self) -> bool:
        return not self._stale_all

    async def refresh(self) -> bool:
        games, inbox, everything = self._stale_games, self._stale_inbox, self._stale_all
        self._stale_games, self._stale_inbox, self._stale_all = set(), False, False
        before = self._count
        if everything:
            games |= await self._active()
        for game in await self._read(sorted(games)):
            stage = _stage(game)
            if self._stages.pop(game.id, None) != stage:
                self._add(views.MeGame(game))
            self._stages[game.id] = stage
        while len(self._stages) > _GAMES_REMEMBERED:
            del self._stages[next(iter(self._stages))]
        if inbox and (latest := await self._read_inbox()) != self._inbox:
            self._inbox = latest
            self._add(views.MeInbox(latest))
        return self._count > before

    async def follow(self) -> Messages:
        await self.passed(0)
        while True:
            seen = self._count
            yield [_message(views.MeSnapshot(await self._newest(), await self._read_inbox()))]
            # Whoever falls further behind than the changes kept starts over with a snapshot.
            while (behind := self._count - seen) <= len(self._changes):
                if behind:
                    seen = self._count
                    yield list(self._changes)[-behind:]
                else:
                    await self.passed(self.revision)

    def _add(self, change: views.MeChange) -> None:
        self._changes.append(_message(change))
        self._count += 1

    async def _active(self) -> set[str]:
        """Returns the player's open games, with those announced before the lists have them."""
        rows = await lists.read_rows(self._store, self._player, "active", "", SNAPSHOT_GAMES)
        announced = {game for game, stage in self._stages.items() if stage[0] in views.OPEN}
        return announced.union(map(lists.game_of, rows))

    async def _newest(self) -> list[views.Game]:
        games = await self._read(list(await self._active()))
        games.sort(key=lambda game: (game.created_at, game.id), reverse=True)
        return games[:SNAPSHOT_GAMES]

    async def _read(self, games: list[str]) -> list[views.Game]:
        """While the archive is down, the others go on. A sleeping game follows once it is back."""
        with suppress(ArchiveDown):
            return await read_games(self._store, games)
        found = []
        for game in games:
            try:
                found += await read_games(self._store, [game])
            except ArchiveDown:
                self._stages.pop(game, None)
        return found

    async def _read_inbox(self) -> views.Inbox:
        account = await accounts.get(self._store, self._player)
        assert account, "accounts are never removed"
        return await read_inbox(self._store, account, "", _INBOX_ITEMS, or_recent=True)


def _stage(game: views.Game) -> tuple[object, ...]:
    """Returns a value that changes only when the game's status or turn does."""
    return game.status, *((len(seat.card), seat.accepted, seat.forfeited) for seat in game.seats)


def _message(change: views.MeChange) -> Message:
    return message(msgspec.json.encode(change), b'{"me":')
