"""The aggregates that a worker has in memory. It is only a cache of the fold."""

from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Generic

from fivefold.engine import archived
from fivefold.engine.aggregate import Aggregate, S
from fivefold.engine.idempotency import KEY_HASH_BYTES
from fivefold.runtime.tasks import both
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in


@dataclass(slots=True)
class Handled:
    """The commands that an aggregate has carried out."""

    by_key: dict[bytes, tuple[bytes, int]] = field(default_factory=dict)
    """By key hash: the whole idempotency hash, and the version that the command led to."""
    no_ops: int = 0
    """How many of them wrote no event."""


class Cache(Generic[S]):
    def __init__(self, store: Store, aggregate: Aggregate[S, Any], capacity: int) -> None:
        self.states: OrderedDict[str, S] = OrderedDict()
        self.handled: dict[str, Handled] = {}
        self.failures: dict[str, Exception] = {}
        self._store = store
        self._aggregate = aggregate
        self._capacity = capacity

    def clear(self) -> None:
        self.states.clear()
        self.handled.clear()
        self.failures.clear()

    async def load(self, wanted: Collection[str]) -> None:
        partition = self._aggregate.partition
        requests = [("HGETALL", partition.no_op_keys(one)) for one in wanted]
        states, no_ops = await both(
            self._aggregate.load(wanted),
            self._store.connection.read(partition.log, requests, keep_errors=True),
        )
        # No-op keys leave Redis with their stream, which may have happened even since it was read.
        ended = [one for one, state in states.items() if getattr(state, "ended", False)]
        moved = await archived.find(self._store, partition, ended) if ended else {}
        for one, pairs in zip(wanted, no_ops, strict=True):
            state, stream = states[one], moved.get(one)
            try:
                if isinstance(state, Exception):
                    raise state
                if isinstance(stream, Exception):
                    raise stream
                keys = stream.no_op_keys if stream else fields_in(pairs)
                keys = getattr(state, "woke_with", None) or keys
                self.handled[one] = _handled(state, keys)
                self.states[one] = state
            except Exception as error:
                self.failures[one] = error

    def tidy(self, touched: Collection[str]) -> None:
        """Keeps those that have not ended and were touched most recently."""
        self.failures.clear()
        # With room to spare the order does not matter yet, and keeping it is not free.
        is_filling = 2 * len(self.states) > self._capacity
        for one in touched:
            if (state := self.states.get(one)) is None:
                continue
            if state.ended or not state.history:
                del self.states[one], self.handled[one]
            elif is_filling:
                self.states.move_to_end(one)
        while len(self.states) > self._capacity:
            del self.handled[self.states.popitem(last=False)[0]]


def _handled(state: S, no_ops: dict[bytes, bytes]) -> Handled:
    handled, hashed = Handled(no_ops=len(no_ops)), b""
    for version, event in enumerate(state.history, 1):
        hashed = event.idempotency_hash or hashed
        handled.by_key[hashed[:KEY_HASH_BYTES]] = (hashed, version)
    for hashed, answered_with in no_ops.items():
        handled.by_key[hashed[:KEY_HASH_BYTES]] = (hashed, int(answered_with))
    return handled
