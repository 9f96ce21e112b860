"""Players whose names change, from now on."""

from collections import deque

import msgspec

from fivefold.engine import streams
from fivefold.features.players import accounts
from fivefold.features.players.keys import ACCOUNT_LOG
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message

_CHANGES_KEPT = 1000


class NamesTopic(Topic):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._place: int | None = None
        self._changes: deque[Message] = deque(maxlen=_CHANGES_KEPT)
        self._count = 0
        super().__init__()

    async def refresh(self) -> bool:
        if self._place is None:
            self._place = await streams.end(self._store, ACCOUNT_LOG)
        entries = await streams.read(self._store, ACCOUNT_LOG, self._place, _CHANGES_KEPT)
        if not entries:
            return False
        changed = [accounts.decode_change(fields[1]).player for _, fields in entries]
        for player in (await accounts.players(self._store, changed)).values():
            self._changes.append(message(msgspec.json.encode(player), b'{"renamed":'))
            self._count += 1
        self._place = streams.number_of(entries[-1][0])
        self.poke()
        return True

    async def follow(self) -> Messages:
        seen = self._count
        # Joining is done, though there is nothing to send.
        yield []
        while True:
            if behind := self._count - seen:
                seen = self._count
                yield list(self._changes)[-behind:]
            else:
                await self.passed(self.revision)
