"""Reads text files as people save them: gzipped, with a BOM, in UTF-16, with any line ends."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from fivefold_ops.io import packing

MAX_LINE = 8 * 2**20

_PACKED = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zX": "xz", b"BZh": "bzip2"}


class Unreadable(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class _Replayed(io.RawIOBase):
    """A stream whose first bytes have been looked at. A pipe cannot be rewound."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, packed: "_Replayed | None" = None) -> None:
        self.start = self._left = file.read(4)
        self.count = 0
        self._read = getattr(file, "read1", file.read)
        self._packed = packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._left = self._left or self._read(len(buffer)), b""
        self.count += len(data)
        if self._packed and self.count > packing.most_from(self._packed.count):
            raise Unreadable("a gzip file that unpacks to over a hundred times its size")
        buffer[: len(data)] = data
        return len(data)


def lines_of(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends."""
    number = 1
    try:
        with _as_text(file) as text:
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    raise Unreadable(f"a line of over {MAX_LINE:,} characters")
                yield number, _trimmed(line)
                number += 1
    except Unreadable as error:
        error.line += number - 1
        raise


def text_of(file: IO[bytes], most: int | None = None) -> str:
    """Returns the whole text, which may have up to `most` characters."""
    with _as_text(file) as text:
        whole = text.read(most + 1 if most else None)
    if most and len(whole) > most:
        raise Unreadable(f"over {most:,} characters")
    return _trimmed(whole)


def _trimmed(text: str) -> str:
    # Files that were joined together have a BOM in the middle too.
    return text.lstrip("\ufeff").rstrip().rstrip("\x1a")


@contextmanager
def _as_text(file: IO[bytes]) -> Iterator[io.TextIOWrapper]:
    try:
        raw = _Replayed(file)
        if raw.start.startswith(packing.GZIP):
            raw = _Replayed(gzip.GzipFile(fileobj=io.BufferedReader(raw)), packed=raw)
        for magic, packer in _PACKED.items():
            if raw.start.startswith(magic):
                raise Unreadable(f"a {packer} file, which has to be unpacked first")
        yield io.TextIOWrapper(io.BufferedReader(raw), json.detect_encoding(raw.start))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        state = "cut off" if isinstance(error, EOFError) else "damaged"
        raise Unreadable(f"a gzip file that is {state}") from None
    except UnicodeDecodeError as error:
        found = f"the byte 0x{error.object[error.start]:02X}, which is not {error.encoding.upper()}"
        line = 1 + error.object[: error.start].count(b"\n")
        raise Unreadable(f"{found}; save the file as UTF-8", line) from None
