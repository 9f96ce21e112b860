"""An aggregate's events, each once and in order."""

from abc import abstractmethod
from collections.abc import Sequence

import msgspec

from fivefold_gateway.live.topic import Message, Messages, Topic, message

_BURST = 100


class EventsTopic(Topic):
    frame_start = b'{"event":'

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._ended = False
        super().__init__()

    @abstractmethod
    async def read(self, after: int) -> tuple[Sequence[object], bool]:
        """Returns the public events after a version, and whether they include the final one."""

    async def refresh(self) -> bool:
        events, is_end = await self.read(len(self._messages))
        for version, event in enumerate(events, len(self._messages) + 1):
            self._messages.append(
                message(msgspec.json.encode(event), self.frame_start, str(version))
            )
        self._ended |= is_end
        return bool(events)

    async def follow(self, after: int) -> Messages:
        """Yields the events after a version, and ends after the final one."""
        while True:
            if due := self._messages[after : after + _BURST]:
                after += len(due)
                yield due
            elif self._ended:
                return
            else:
                await self.passed(self.revision)
