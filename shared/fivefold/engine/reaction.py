"""A subscription that sends commands, with keys that it derives from the entries that it reads.

So it may crash and repeat anywhere. It is never rebuilt: nothing sends history's commands again.
"""

from collections.abc import Awaitable, Callable
from typing import Generic

from fivefold.engine.partition import Partition
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import E, Log, decode_batch
from fivefold.runtime.tasks import all_of
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store


async def checkpoint_of(store: Store, partition: Partition, name: str) -> int:
    key = partition.checkpoints
    return int(await store.connection.one(key, "HGET", key, name) or 0)


class Reaction(Generic[E]):
    def __init__(
        self,
        store: Store,
        name: str,
        partition: Partition,
        decode: Callable[[bytes], E],
        react: Callable[[E], Awaitable[object]],
    ) -> None:
        self.name = name
        self.log = Log(partition.name, partition.log, decode)
        self._store = store
        self._partition = partition
        self._decode = decode
        self._react = react

    async def locate(self) -> int:
        return await checkpoint_of(self._store, self._partition, self.name)

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        batch = decode_batch(self.log, checkpoint, entries, self._decode)
        await all_of(map(self._react, batch.entries))
        checkpoints = self._partition.checkpoints
        await write_even_if_full(
            self._store.connection, "HSET", checkpoints, self.name, batch.checkpoint
        )
        if batch.unknown:
            raise batch.unknown
