"""Pages of boards, each encoded once for all who ask.

No signal is trusted. A page is given out only after a read of the board's version that began after
the request came, and the requests that wait for one page share that read.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

import msgspec

from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.boards import named
from fivefold.features.boards.named import Listing
from fivefold.features.boards.rows import BOARDS, Position
from fivefold.features.players.keys import ACCOUNT_LOG, ACCOUNTS
from fivefold.store.opening import Store
from fivefold_gateway.pacing import paced
from fivefold_gateway.reads import boards
from fivefold_gateway.reads.recent import Recent
from fivefold_gateway.tagged import Tagged

_MOST_BYTES = 8 * 2**20

_key_of = msgspec.msgpack.Encoder().encode


class _Source(NamedTuple):
    projection: Projection
    read: Callable[[], Awaitable[object]]
    route: str
    """A read waits in its route's queue, so that a backlog of reads holds new requests back."""


class _Page(NamedTuple):
    version: object
    body: Tagged


class EncodedBoards:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages = Recent[bytes, _Page](_MOST_BYTES, lambda page: len(page.body.content))
        self._waiting: dict[bytes, list[asyncio.Future[Tagged]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def best_cards(
        self, route: str, rules: str, period: str, limit: int, position: Position
    ) -> Awaitable[Tagged]:
        page = (rules, boards.resolve(self._store, period), limit, position)
        read = partial(boards.read_board, self._store, *page)
        return self._ask(_key_of(page), _Source(BOARDS, read, route))

    def named(
        self, route: str, listing: Listing, period: str, limit: int, position: Position
    ) -> Awaitable[Tagged]:
        page = (boards.resolve(self._store, period), limit, position)
        read = partial(boards.read_named, self._store, listing, *page)
        return self._ask(
            _key_of((listing, page)), _Source(named.projection_of(listing.name), read, route)
        )

    def clear(self) -> None:
        self._pages.clear()

    def _ask(self, key: bytes, source: _Source) -> Awaitable[Tagged]:
        if key not in self._waiting:
            self._waiting[key] = []
            self._tasks.add(task := asyncio.create_task(self._answer(key, source)))
            task.add_done_callback(self._tasks.discard)
        answer: asyncio.Future[Tagged] = asyncio.get_running_loop().create_future()
        self._waiting[key].append(answer)
        return answer

    async def _answer(self, key: bytes, source: _Source) -> None:
        waiting: list[asyncio.Future[Tagged]] = []
        try:
            while waiting := self._waiting[key]:
                self._waiting[key] = []
                try:
                    body = await self._current(key, source)
                except Exception as error:
                    for answer in _open(waiting):
                        answer.set_exception(error)
                else:
                    for answer in _open(waiting):
                        answer.set_result(body)
        finally:
            for answer in waiting + self._waiting.pop(key):
                answer.cancel()

    async def _current(self, key: bytes, source: _Source) -> Tagged:
        # The version comes first, so that a page is never older than the version kept with it.
        version = await self._version(source.projection)
        page = self._pages.get(key)
        if page is None or page.version != version:
            page = _Page(version, await paced(source.route, _encoded(source)))
            self._pages.put(key, page)
        return page.body

    async def _version(self, projection: Projection) -> object:
        """Rows change in one step with a checkpoint, and names with an entry of the account log.

        Only an account's making has no entry, so the accounts are counted too.
        """
        store = self._store
        [checkpoints] = await projections.read(
            store, projection, lambda live: [("HGETALL", live.checkpoints)]
        )
        generation = projections.last_live(store, projection).name
        newest = ("XREVRANGE", ACCOUNT_LOG, "+", "-", "COUNT", 1)
        return (
            generation,
            checkpoints,
            await store.connection.read(ACCOUNTS, [newest, ("HLEN", ACCOUNTS)]),
        )


def _open(answers: list[asyncio.Future[Tagged]]) -> list[asyncio.Future[Tagged]]:
    return [answer for answer in answers if not answer.done()]


async def _encoded(source: _Source) -> Tagged:
    return Tagged.of(msgspec.json.encode(await source.read()))
