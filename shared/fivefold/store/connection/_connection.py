"""Sends each call to the server that holds its key.

A call is either reads or one script, so one that was turned away can safely be sent again.
"""

import asyncio
import hashlib
import re
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from redis.exceptions import NoScriptError, ResponseError

from fivefold.runtime.tasks import all_of, stop
from fivefold.runtime.ticks import until_tick
from fivefold.store import keys
from fivefold.store.connection import _address
from fivefold.store.connection._address import Node
from fivefold.store.connection._checks import Checks
from fivefold.store.connection._pipeline import Pipeline
from fivefold.store.connection._socket import Request, Socket, connect, run_id_in
from fivefold.store.connection._topology import Topology
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.replies import fields_in, text

_ELSEWHERE = {"MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "READONLY", "MASTERDOWN", "UNBLOCKED"}
_REFUSALS = {
    "OOM": "The store's memory is full.",
    "NOREPLICAS": "The store takes no writes: its disk is full, or a file or replica is missing.",
    "MISCONF": "The store cannot write to its disk.",
    "LOADING": "The store is loading its data.",
    "BUSY": "The store is busy with a script.",
}
_SHORT = "The store is waiting for a missing replica."
_NO_RIGHT = re.compile(r"NOPERM|ACL failure|user executing the script")
_REDIRECT_SECONDS = 2.0
_REFRESH_SECONDS = 1.0
_RETIRE_SECONDS = 10

LEAST_RIGHTS = (
    "~fivefold:* &fivefold:* +@read +@write +@scripting +@pubsub +@connection -@dangerous"
    " +info +time +cluster|slots"
)


class Script:
    """The file `NAME.lua` beside a module."""

    def __init__(self, module_file: str, name: str) -> None:
        self.text = Path(module_file).with_name(f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.text, usedforsecurity=False).hexdigest()
        self.writes = b"no-writes" not in self.text.partition(b"\n")[0]


_BARRIER = Script(__file__, "barrier")


class Quorum(NamedTuple):
    replicas: int
    """How many must hold a write before a confirmed call returns."""
    short: bool = False
    """Some of those are missing, so such a call is refused at once."""


class Connection:
    """The connection to Redis. Each primary's quorum is `replicas`, until `expect` changes it."""

    def __init__(self, url: str, replicas: int = 0, patience: float = 3.0) -> None:
        self.replicas = replicas
        """The largest quorum."""
        self.reads_while_short = False
        """For an operator, who needs a backup most when a replica is missing."""
        self._quorums: dict[Node, Quorum] = {}
        self.barred = ""
        """While this gives a reason, only `peek` reaches the store."""
        self.checks = Checks()
        """Those that set `barred`."""
        self.breaks = 0
        """Rises when a socket is lost or a primary changes. The data may then have stepped back."""
        self._patience = patience
        self.address = _address.parse(url)
        self.topology = Topology(self.address)
        self._pipelines: dict[tuple[Node, str, int], Pipeline] = {}
        self._run_id = b""
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        await self.topology.discover()
        self._run_id = self.topology.run_id
        if self.topology.moves and not self._tasks:
            self._tasks.add(asyncio.create_task(self._follow()))

    async def close(self) -> None:
        await stop(*self._tasks)
        await self.topology.close()
        while self._pipelines:
            await self._pipelines.popitem()[1].close()

    @property
    def fixed_replicas(self) -> int:
        """The quorum that an operator has set, or 0."""
        return 0 if self._quorums else self.replicas

    def quorum_of(self, primary: Node) -> Quorum:
        return self._quorums.get(primary) or Quorum(self.replicas)

    def expect(self, primary: Node, quorum: Quorum) -> None:
        # One that becomes a primary again must not begin with the quorum that it once had.
        primaries = self.topology.primaries
        self._quorums = {node: one for node, one in self._quorums.items() if node in primaries}
        self._quorums[primary] = quorum
        self.replicas = max(one.replicas for one in self._quorums.values())
        # Calls that wait for a replica which has been retired would hold up their callers.
        waiting = [
            pipeline
            for (node, _, replicas), pipeline in self._pipelines.items()
            if node == primary and replicas > quorum.replicas
        ]
        self._retire(waiting, at_once=True)

    def need_replicas(self, key: str) -> None:
        """Raises `StoreDown` if a write to this key could not be confirmed."""
        if self._is_short(key):
            raise StoreDown(_SHORT, explained=True)

    async def read(
        self,
        key: str,
        requests: Sequence[Request],
        *,
        confirmed: bool = False,
        reader: str = "",
        keep_errors: bool = False,
    ) -> list[Any]:
        """Reads from the slot of `key`.

        `confirmed` holds the replies back until the replicas have what they show. A blocking read
        names a `reader`, which is a connection of its own.
        """
        if not requests:
            return []
        try:
            if not (confirmed and self.replicas) or (
                self.reads_while_short and self._is_short(key)
            ):
                return await self._call(key, requests, False, reader, keep_errors)
            barrier = ("EVAL", _BARRIER.text, 1, keys.barrier(key))
            *replies, passed = await self._call(
                key, [*requests, barrier], True, reader, keep_errors
            )
        except StoreDown as error:
            raise error.harmless() from None
        if isinstance(passed, ResponseError):
            raise StoreDown(f"The store cannot confirm a read: {passed}")
        return replies

    async def one(self, key: str, *request: str | bytes | int, confirmed: bool = False) -> Any:
        """A single read in the slot of `key`, or a write that does no harm if repeated."""
        return (await self.read(key, [request], confirmed=confirmed))[0]

    async def read_hash(self, key: str) -> dict[bytes, bytes]:
        return fields_in(await self.one(key, "HGETALL", key))

    async def peek(self, key: str, *request: str | bytes | int) -> Any:
        """Like `one`, but also while the connection is barred."""
        try:
            return (await self._send(key, [request], False, "", False))[0]
        except StoreDown as error:
            raise error.harmless() from None

    async def run(
        self,
        script: Script,
        names: Sequence[str],
        args: Sequence[str | bytes | int] = (),
        *,
        confirmed: bool = False,
    ) -> Any:
        """Runs a script. A writing one gets one more key than `names`; see `keys.absent`."""
        key, confirmed = names[0], confirmed and self.replicas > 0
        if script.writes:
            names = [*names, keys.absent(key)]
        tail = (len(names), *names, *args)
        try:
            return (await self._call(key, [("EVALSHA", script.sha, *tail)], confirmed))[0]
        except NoScriptError:
            return (await self._call(key, [("EVAL", script.text, *tail)], confirmed))[0]

    async def ask_primaries(self, *request: str | int) -> dict[Node, Any]:
        """Each primary's reply, which may be one of Redis's errors."""
        nodes = self.topology.primaries
        replies = await all_of(self._pipeline_to(node).ask([request]) for node in nodes)
        return {node: reply for node, [reply] in zip(nodes, replies, strict=True)}

    async def ask_node(self, node: Node, *request: str | int) -> Any:
        return (await self._pipeline_to(node).ask([request]))[0]

    async def scan(self, prefix: str) -> AsyncIterator[list[str]]:
        """Keys that start with a prefix, which includes their hash tag. Some may come twice."""
        async for found in self.pages(prefix, ("SCAN",), ("MATCH", f"{prefix}*", "COUNT", 2000)):
            yield list(map(text, found))

    async def pages(
        self, key: str, command: Request, options: Request
    ) -> AsyncIterator[list[bytes]]:
        """A whole SCAN, HSCAN or the like at the server of `key`. Some items may come twice."""
        # SCAN names no key, so by itself it would not notice that the slot is elsewhere.
        checks = ("INFO", "server"), ("EXISTS", keys.absent(key))
        cursor, server = b"0", None
        while True:
            (cursor, found), info, _ = await self.read(key, [(*command, cursor, *options), *checks])
            run_id = run_id_in(info)
            if server not in (None, run_id):
                # A cursor means nothing to another server, or to this one after a restart.
                cursor, server = b"0", None
                continue
            server = run_id
            if found:
                yield found
            if cursor == b"0":
                return

    async def socket(self, node: Node) -> Socket:
        """A socket for the caller alone, who closes it."""
        return await connect(self.address.connection(node))

    def _note_break(self) -> None:
        self.breaks += 1

    def _is_short(self, key: str) -> bool:
        return self.replicas > 0 and self.quorum_of(self.topology.node_of(key)).short

    def _pipeline_to(self, node: Node, reader: str = "", confirmed: bool = False) -> Pipeline:
        replicas = self.quorum_of(node).replicas if confirmed else 0
        pipeline = self._pipelines.get((node, reader, replicas))
        if pipeline is None:
            pipeline = Pipeline(
                self.address.connection(node), self._patience, replicas, self._note_break
            )
            self._pipelines[node, reader, replicas] = pipeline
        return pipeline

    async def _call(
        self,
        key: str,
        requests: Sequence[Request],
        confirmed: bool,
        reader: str = "",
        keep_errors: bool = False,
    ) -> list[Any]:
        if time.monotonic() > self.checks.due_at:
            await self.checks.ask()
        if self.barred:
            raise StoreDown(self.barred, explained=True)
        if confirmed:
            self.need_replicas(key)
        return await self._send(key, requests, confirmed, reader, keep_errors)

    async def _send(
        self, key: str, requests: Sequence[Request], confirmed: bool, reader: str, keep_errors: bool
    ) -> list[Any]:
        give_up = time.monotonic() + _REDIRECT_SECONDS
        while True:
            pipeline = self._pipeline_to(self.topology.node_of(key), reader, confirmed)
            try:
                replies = await pipeline.ask(requests)
            except StoreDown:
                self.topology.doubt()
                raise
            errors = [reply for reply in replies if isinstance(reply, ResponseError)]
            if not errors:
                return replies
            moved = next((error for error in errors if error.status_code in _ELSEWHERE), None)
            if moved is None:
                return _or_raise(replies, errors, keep_errors)
            if time.monotonic() > give_up or not self.topology.moves:
                if self.topology.is_group:
                    raise StoreDown(f"The store is changing its primaries or slots: {moved}")
                raise StoreDown(f"The store's URL must name a primary: {moved}")
            self.topology.doubt()
            await self._refresh()
            if self.topology.is_group:
                await asyncio.sleep(0.02)
            else:
                self._retire([pipeline])
                await asyncio.sleep(0.2)

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(until_tick(_REFRESH_SECONDS))
            await self._refresh()

    async def _refresh(self) -> None:
        before = self._run_id, self.topology.primaries
        await self.topology.refresh()
        if before != (self.topology.run_id, self.topology.primaries):
            self._note_break()
        if self._run_id != self.topology.run_id:
            self._run_id = self.topology.run_id
            self._retire(list(self._pipelines.values()))

    def _retire(self, pipelines: list[Pipeline], *, at_once: bool = False) -> None:
        """Later calls get new connections. Those under way still get replies, unless `at_once`."""

        async def close(pipeline: Pipeline) -> None:
            try:
                await asyncio.sleep(0 if at_once else _RETIRE_SECONDS + self._patience)
            finally:
                await pipeline.close()

        for name in [name for name, pipeline in self._pipelines.items() if pipeline in pipelines]:
            task = asyncio.create_task(close(self._pipelines.pop(name)))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)


def refusal_of(error: ResponseError) -> StoreError:
    if _NO_RIGHT.search(f"{error.status_code} {error}"):
        return StoreError(
            f"The store's user lacks a right (NOPERM): {str(error).rstrip('.')}."
            f" Give it at least: {LEAST_RIGHTS}"
        )
    return StoreError(f"The store refused a command: {error}")


def _or_raise(replies: list[Any], errors: list[ResponseError], keep_errors: bool) -> list[Any]:
    for error in errors:
        if isinstance(error, NoScriptError):
            raise error
        if reason := _REFUSALS.get(error.status_code or ""):
            raise StoreDown(reason, explained=True)
        if error.status_code == "NOPERM":
            raise refusal_of(error)
    if keep_errors:
        return replies
    raise refusal_of(errors[0])
