"""Packed boards: those whose periods are over, as copies that never change.

A copy is in the archive, or in Redis on a site that has none. It has hidden players' rows too, so
a ban need not touch it. Whoever has to write to a packed board unpacks it first.
"""

import asyncio
import secrets
import zlib
from collections.abc import AsyncIterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, Self

import msgspec

from fivefold.batches import batched
from fivefold.engine.commit import Conflict
from fivefold.engine.projections import GENERATIONS, Generation, Kind
from fivefold.store import keys, meta
from fivefold.store.connection import Request, Script
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in, text

FAMILIES: dict[str, Kind] = {"packed": "hash", "packing": "hash", "parts": "hash"}
"""The copy of each packed board, those that are being made, and the parts kept in Redis."""
ROWS_PER_PART = 1000

_ROW_FAMILIES = ("board", "best", "tally")
_STEP = Script(__file__, "packed")
_INSERT = "INSERT INTO packed_boards VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"


class Copy(NamedTuple):
    id: str
    parts: int
    top: Sequence[str] = ()
    """The first rows, for a reader who must not depend on the archive."""

    def __str__(self) -> str:
        return " ".join((self.id, str(self.parts), *self.top))

    @classmethod
    def read(cls, stored: bytes) -> Self:
        try:
            copy, parts, *top = text(stored).split(" ")
            return cls(copy, int(parts), top)
        except ValueError:
            raise Damaged("The list of packed boards is damaged. Run `fivefold rebuild`.") from None

    def fields(self) -> list[str]:
        return [f"{self.id}:{part}" for part in range(self.parts)]


class Content(NamedTuple):
    rows: list[str]
    """In the order of ranks. Each ends in its player's id, and so does each tally."""
    tallies: list[str]


class Replaced(Conflict):
    """A board was packed or unpacked while it was being read."""


_decode = msgspec.msgpack.Decoder(Content).decode


def player_in(row: str) -> str:
    return row.rpartition(":")[2]


def board_of(generation: Generation, key: str) -> str:
    """Returns the board whose rows a key holds, or an empty string."""
    family, _, board = key.removeprefix(generation.key_prefix).partition(":")
    return board if family in _ROW_FAMILIES else ""


def copy_read(generation: Generation, board: str) -> Request:
    """Returns the request whose reply, if there is one, `Copy.read` takes."""
    return ("HGET", generation.key("packed"), board)


async def find(store: Store, generation: Generation, board: str) -> Copy | None:
    found = await store.connection.one(GENERATIONS, *copy_read(generation, board))
    return Copy.read(found) if found else None


async def read_copy(store: Store, generation: Generation, board: str, copy: Copy) -> Content:
    whole = Content([], [])
    async for part in _read_parts(store, generation, board, copy):
        whole.rows.extend(part.rows)
        whole.tallies.extend(part.tallies)
    return whole


async def read_board(store: Store, generation: Generation, board: str) -> Content:
    """Reads a board wherever it is. May raise `Replaced`."""
    if copy := await find(store, generation, board):
        return await read_copy(store, generation, board, copy)
    content = await _read_unpacked(store, generation, board)
    if await find(store, generation, board):
        raise Replaced(board)
    return content


async def _read_unpacked(store: Store, generation: Generation, board: str) -> Content:
    """Reads a board from its keys in Redis, over several moments."""

    async def values(key: str) -> list[str]:
        found: dict[bytes, bytes] = {}
        async for pairs in store.connection.pages(key, ("HSCAN", key), ("COUNT", ROWS_PER_PART)):
            found |= fields_in(pairs)
        return sorted(map(text, found.values()))

    return Content(*[await values(generation.key(family, board)) for family in ("best", "tally")])


async def pack(store: Store, generation: Generation, board: str, top: int = 0) -> bool:
    """Copies, reads back and deletes. Returns False if somebody wrote to the board meanwhile."""
    copy_id = secrets.token_urlsafe(9)
    if not await _step(store, generation, "begin", board, copy_id):
        return False
    content = await _read_unpacked(store, generation, board)
    pieces = list(zip_longest(*(batched(some, ROWS_PER_PART) for some in content), fillvalue=()))
    parts = []
    for piece in pieces or [((), ())]:
        parts.append(zlib.compress(msgspec.msgpack.encode(piece)))
        await asyncio.sleep(0)
    copy, kept = Copy(copy_id, len(parts), content.rows[:top]), list[str | bytes]()
    if store.archive.is_on:
        await _archive(store, generation, board, copy, parts)
    else:
        kept = [word for pair in zip(copy.fields(), parts, strict=True) for word in pair]
    return await _step(store, generation, "pack", board, copy_id, str(copy), *kept)


async def unpack(store: Store, generation: Generation, board: str) -> None:
    """Puts a board back into its keys. Readers use the copy until the last part is in."""
    if not (copy := await find(store, generation, board)):
        return
    try:
        async for part in _read_parts(store, generation, board, copy):
            lists = map(msgspec.json.encode, part)
            if not await _step(store, generation, "fill", board, copy.id, *lists):
                return
    except Replaced:
        return
    await _step(store, generation, "unpack", board, copy.id, *copy.fields())


async def archive_kept(store: Store, generation: Generation) -> int:
    """Moves the copies that were made while the site had no archive, and says how many."""
    key, moved = generation.key("parts"), 0
    if not await store.connection.one(key, "EXISTS", key):
        return 0
    for board, stored in (await store.connection.read_hash(generation.key("packed"))).items():
        copy = Copy.read(stored)
        if all(parts := await store.connection.one(key, "HMGET", key, *copy.fields())):
            await _archive(store, generation, text(board), copy, parts)
            await store.connection.one(key, "HDEL", key, *copy.fields())
            moved += 1
    return moved


async def delete_unused(store: Store) -> None:
    """Deletes from the archive the copies that no generation names, and none ever will again."""
    is_paired = await store.connection.one(keys.META, "HEXISTS", keys.META, meta.ARCHIVE)
    if not (is_paired and store.archive.is_on):
        return
    listed = "SELECT id, generation, board FROM packed_boards WHERE part = 0"
    for some in batched(await store.archive.fetch(listed), 500):
        # In the order in which a copy is named. Confirmed, so that no failover brings one back.
        requests: list[Request] = [
            ("HGET", prefix + family, board)
            for _, prefix, board in some
            for family in ("packing", "packed")
        ]
        found = await store.connection.read(GENERATIONS, requests, confirmed=True)
        used = {text(one).partition(" ")[0] for one in found if one}
        if unused := [(copy,) for copy, _, _ in some if copy not in used]:
            await store.archive.write([("DELETE FROM packed_boards WHERE id = ?", unused)])


async def _archive(
    store: Store, generation: Generation, board: str, copy: Copy, parts: list[bytes]
) -> None:
    await store.archive.pair()
    rows = [(copy.id, n, generation.key_prefix, board, part) for n, part in enumerate(parts)]
    await store.archive.write([(_INSERT, rows)])
    for number, part in enumerate(parts):
        if await _fetch(store, copy, number) != part:
            raise Conflict(f"the archive does not have the copy of {board} as it was written")


async def _fetch(store: Store, copy: Copy, part: int) -> bytes | None:
    statement = "SELECT content FROM packed_boards WHERE id = ? AND part = ?"
    found = await store.archive.fetch(statement, copy.id, part)
    return found[0][0] if found else None


async def _read_parts(
    store: Store, generation: Generation, board: str, copy: Copy
) -> AsyncIterator[Content]:
    """Raises `Replaced` or `Damaged` if a part is missing."""
    key = generation.key("parts")
    for number, field in enumerate(copy.fields()):
        request = copy_read(generation, board)
        kept, named = await store.connection.read(key, [("HGET", key, field), request])
        if not named or Copy.read(named).id != copy.id:
            raise Replaced(board)
        try:
            part = _decode(zlib.decompress(kept or await _fetch(store, copy, number) or b""))
        except (zlib.error, msgspec.DecodeError):
            if await find(store, generation, board) != copy:
                raise Replaced(board) from None
            raise Damaged(
                f"The packed board {board} is missing or damaged. Run `fivefold rebuild`."
            ) from None
        yield part


async def _step(
    store: Store, generation: Generation, step: str, board: str, *args: str | bytes
) -> bool:
    names = [generation.key(family) for family in ("boards", *FAMILIES, "hidden")]
    names += (generation.key(family, board) for family in _ROW_FAMILIES)
    return bool(await store.connection.run(_STEP, names, (step, board, *args)))
