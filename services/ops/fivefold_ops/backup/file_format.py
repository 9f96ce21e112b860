"""A backup's file: in gzip, a first line, chunks behind their lengths, and a SHA-256.

This is a storage contract. Never renumber a tag or move a field; add fields at the end.
"""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from fivefold.engine.streams import Entry
from fivefold.migrations import backups
from fivefold.store.meta import FORMAT, Epoch
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import packing

GAMES_PER_CHUNK = 100

_FIRST_WORD = b"fivefold-backup "
_MAX_CHUNK = 256 * 2**20
_CHUNK_OVERHEAD = 1000
"""What a chunk counts for beyond its bytes, so that millions of empty ones are refused too."""
_HISTORY_RATIO = 20
"""Ids, seeds and hashes are random, so no long chunk of history packs nearly this well."""

# Far more than any store gives. An item takes many times its bytes once it is decoded.
_Entries = Annotated[list[bytes], Meta(max_length=50_000)]
_Messages = Annotated[list[bytes], Meta(max_length=1_000_000)]


class _Chunk(Struct, array_like=True, frozen=True, gc=False):
    pass


class Header(_Chunk, tag=1, frozen=True):
    store_format: int
    store: str
    partitions: int
    time_zone: str
    at: int
    epochs: tuple[Epoch, ...] = ()
    links: dict[str, tuple[bytes, int]] = {}
    """What `fivefold.migrations.links` saves of an older store."""
    lacks: str = ""
    """What is missing, in a backup that was taken without the store's archive."""
    in_folder: bool = False
    """The file has only what was in Redis, and is no backup without the rest of its folder."""


class LogPage(_Chunk, tag=2, frozen=True):
    partition: int
    entries: _Entries
    """An id and its entry in turn, as stored."""


class SavedGame(Struct, array_like=True, frozen=True, gc=False):
    game: str
    entries: _Entries
    seed: bytes
    """Empty once the game has ended."""
    no_op_keys: dict[bytes, bytes]


class Games(_Chunk, tag=3, frozen=True):
    partition: int
    games: Annotated[list[SavedGame], Meta(max_length=GAMES_PER_CHUNK)]


class Challenges(_Chunk, tag=4, frozen=True):
    partition: int
    counts: dict[str, bytes]
    uptime: dict[bytes, bytes] = {}
    """So that clocks get back the time from the backup to its restore."""


class Accounts(_Chunk, tag=5, frozen=True):
    """A later chunk of a player replaces an earlier one."""

    accounts: dict[bytes, bytes]


class Actions(_Chunk, tag=8, frozen=True):
    """A page of the operators' record. Games' standings and closed months follow from it."""

    entries: _Entries


class Operators(_Chunk, tag=9, frozen=True):
    tokens: dict[bytes, bytes]
    unrating: dict[bytes, bytes]


class SideLog(_Chunk, tag=10, frozen=True):
    """A page of another partition's log. All else about that partition follows from it."""

    partition_tag: str
    entries: _Entries


class Checkpoints(_Chunk, tag=11, frozen=True):
    """The checkpoints beside such a log: those of its reactions, or of the rater."""

    partition_tag: str
    checkpoints: dict[bytes, bytes]


class Outbox(_Chunk, tag=12, frozen=True):
    """A webhook or the mail server, with how far it has read and what it is still to be sent."""

    receiver: str
    webhook: bytes
    checkpoints: dict[bytes, bytes]
    waiting: _Messages
    failed: _Messages


class Source(_Chunk, tag=13, frozen=True):
    """A source key that a feature declares: a string, or a page of a hash."""

    key: str
    value: bytes | dict[bytes, bytes]


Chunk = (
    Header
    | LogPage
    | Games
    | Challenges
    | Accounts
    | Actions
    | Operators
    | SideLog
    | Checkpoints
    | Outbox
    | Source
)


class _Tagged(_Chunk, frozen=True):
    """Any chunk, with its fields skipped."""

    kind: int


_decode = msgspec.msgpack.Decoder(Chunk).decode
_peek = msgspec.msgpack.Decoder(_Tagged).decode


def flat(entries: list[Entry]) -> list[bytes]:
    """Returns a list that alternates ids and entries."""
    return [part for entry_id, fields in entries for part in (entry_id, fields[1])]


def unflat(entries: list[bytes]) -> list[Entry]:
    return [(at, [b"e", entry]) for at, entry in zip(entries[::2], entries[1::2], strict=True)]


def is_backup(file: IO[bytes]) -> bool:
    start = b""
    with suppress(EOFError, zlib.error, gzip.BadGzipFile):
        start = _unpacked(file).read(len(_FIRST_WORD))
    file.seek(0)
    return start == _FIRST_WORD


class Writer:
    def __init__(
        self,
        file: IO[bytes],
        version: int = FORMAT,
        fit: Callable[[Chunk], Chunk | None] = lambda chunk: chunk,
    ) -> None:
        """`fit` may change each chunk, or leave it out."""
        self._file = file
        self._fit = fit
        self._version = version
        self._packed = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file)
        self._hash = hashlib.sha256()
        self._put(_FIRST_WORD + b"%d\n" % version)

    @property
    def size(self) -> int:
        """How many packed bytes have reached the file so far."""
        return self._file.tell()

    def write(self, chunk: Chunk) -> None:
        if (fitted := self._fit(chunk)) is not None:
            content = backups.for_format(self._version, msgspec.msgpack.encode(fitted))
            self._put(len(content).to_bytes(4) + content)

    def seal(self) -> None:
        """Writes the checksum. Without it the file is refused as cut off."""
        self._put(bytes(4))
        self._packed.write(self._hash.digest())

    def close(self) -> None:
        self._packed.close()

    def _put(self, content: bytes) -> None:
        self._hash.update(content)
        self._packed.write(content)


def read(file: IO[bytes], name: str) -> Iterator[Chunk]:
    """Reads from the file's start. Only a file that is read to its end has been checked."""
    file_size = file.seek(0, os.SEEK_END)
    try:
        yield from _chunks(_unpacked(file), name, file_size)
    except EOFError:
        raise CannotRun(f"{name} is cut off. Nothing was restored; use a whole copy.") from None
    except (zlib.error, gzip.BadGzipFile, msgspec.DecodeError, ValueError, RecursionError) as error:
        raise damaged(name, error) from None


def damaged(name: str, reason: object) -> CannotRun:
    return CannotRun(f"{name} is damaged: {reason}. Nothing was restored; use another copy.")


def _unpacked(file: IO[bytes]) -> IO[bytes] | gzip.GzipFile:
    file.seek(0)
    is_packed = file.read(len(packing.GZIP)) == packing.GZIP
    file.seek(0)
    return gzip.GzipFile(fileobj=file) if is_packed else file


def _chunks(file: IO[bytes] | gzip.GzipFile, name: str, file_size: int) -> Iterator[Chunk]:
    first = file.readline(32)
    if not first.startswith(_FIRST_WORD):
        hint = " An export cannot be restored." if first.startswith(b"{") else ""
        raise CannotRun(f"{name} is not a file that `fivefold backup` wrote.{hint}")
    if (version := int(first.removeprefix(_FIRST_WORD))) > FORMAT:
        raise CannotRun(f"{name} has format {version}, which needs a newer Fivefold. Upgrade.")
    digest = hashlib.sha256(first)

    def take(size: int) -> bytes:
        if len(content := file.read(size)) < size:
            raise EOFError
        digest.update(content)
        return content

    left, longest = packing.most_from(file_size), packing.most_from(file_size, _HISTORY_RATIO)
    while size := int.from_bytes(take(4)):
        left -= size + _CHUNK_OVERHEAD
        if left < 0 or size > _MAX_CHUNK:
            raise ValueError(f"it claims far more than a backup of {file_size:,} bytes can hold")
        content = take(size)
        if size > longest and _peek(content).kind != Outbox.__struct_config__.tag:
            raise ValueError(f"a backup of {file_size:,} bytes has no record of {size:,}")
        yield from map(_decode, backups.upgraded(content))
    if digest.digest() != take(digest.digest_size) or file.read(1):
        raise ValueError("its checksum does not match")
