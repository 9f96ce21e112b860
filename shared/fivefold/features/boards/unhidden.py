"""Packed boards as readers see them: without the players who are hidden today.

A process keeps those that it has read last. Every loop takes a part at a time, so that a gateway
can put commands first.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence

from fivefold.batches import batched
from fivefold.engine.projections import Generation
from fivefold.features import packed
from fivefold.features.packed import Copy, player_in
from fivefold.store.opening import Store

_ROWS_KEPT = 200_000
_BOARDS_KEPT = 256


class _Board:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.rows: list[str] | None = None
        self.as_of: object = None
        self.shown: list[str] = []
        self.ranks: dict[str, int] = {}


_recent: OrderedDict[tuple[str, int], _Board] = OrderedDict()
"""By copy and event loop, which a lock belongs to."""


async def ranking(
    store: Store, generation: Generation, name: str, copy: Copy, accounts: int
) -> tuple[list[str], dict[str, int]]:
    """Returns the rows and each player's rank. `accounts` is the checkpoint in the account log."""
    key = (copy.id, id(asyncio.get_running_loop()))
    board = _recent.setdefault(key, _Board())
    _recent.move_to_end(key)
    async with board.lock:
        if board.rows is None:
            board.rows = (await packed.read_copy(store, generation, name, copy)).rows
            _trim()
        if board.as_of != accounts:
            shown, ranks = list[str](), dict[str, int]()
            for some in batched(board.rows, packed.ROWS_PER_PART):
                for row in await among(store, generation, some):
                    shown.append(row)
                    ranks[player_in(row)] = len(shown)
            board.shown, board.ranks, board.as_of = shown, ranks, accounts
        return board.shown, board.ranks


async def among(store: Store, generation: Generation, rows: Sequence[str]) -> list[str]:
    """Returns those of the rows whose players are not hidden."""
    if not rows:
        return []
    key = generation.key("hidden")
    hidden = await store.connection.one(key, "SMISMEMBER", key, *map(player_in, rows))
    return [row for row, is_hidden in zip(rows, hidden, strict=True) if not is_hidden]


def _trim() -> None:
    while len(_recent) > _BOARDS_KEPT or (
        len(_recent) > 1 and sum(len(one.rows or ()) for one in _recent.values()) > _ROWS_KEPT
    ):
        _recent.popitem(last=False)
