"""Reads text files as people save them: gzipped, with a BOM, in UTF-16, with any line ends."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

MAX_LINE = 8 * 2**20

_PACKED = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zX": "xz", b"BZh": "bzip2"}


class Unreadable(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class _Replayed(io.RawIOBase):
    """A stream whose first bytes have been looked at. A pipe cannot be rewound."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        self.start = self._left = file.read(4)
        self._read = getattr(file, "read1", file.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._left = self._left or self._read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)


def lines_of(file: IO[bytes], most: int | None = None) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends, of at most `most` characters in all."""
    number = size = 0
    try:
        raw = _Replayed(file)
        if raw.start.startswith(b"\x1f\x8b"):
            raw = _Replayed(gzip.GzipFile(fileobj=io.BufferedReader(raw)))
        for magic, packer in _PACKED.items():
            if raw.start.startswith(magic):
                raise Unreadable(f"a {packer} file, which has to be unpacked first")
        text = io.TextIOWrapper(io.BufferedReader(raw), _encoding(raw.start), errors="replace")
        while line := text.readline(MAX_LINE + 1):
            number, size = number + 1, size + len(line)
            if len(line) > MAX_LINE:
                raise Unreadable(f"a line of over {MAX_LINE:,} characters", number)
            if most and size > most:
                raise Unreadable(f"over {most:,} characters", number)
            # Files that were joined together have a BOM in the middle too.
            yield number, line.lstrip("\ufeff").rstrip().rstrip("\x1a")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        state = "cut off" if isinstance(error, EOFError) else "damaged"
        raise Unreadable(f"a gzip file that is {state}", number + 1) from None


def _encoding(start: bytes) -> str:
    if start in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return "utf-32"
    if start.startswith(codecs.BOM_UTF16_LE) or start[1:2] == b"\0":
        return "utf-16-le"
    if start.startswith((codecs.BOM_UTF16_BE, b"\0")):
        return "utf-16-be"
    return "utf-8"
