"""Mends an append-only file whose last write was torn by a power cut or a full disk.

Redis's own repair will not do. It gives up on zeros or rubbish, and it drops only the last command
of a torn commit, so that the start after next applies the first half along with the next commit.
"""

import mmap
import os
import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from fivefold_ops.embedded import manifest

_COMMAND = re.compile(rb"\*(\d{1,7})\r\n")
_ARGUMENT = re.compile(rb"\$(\d{1,10})\r\n")
_BRACKET = re.compile(rb"\*1\r\n\$\d\r\n(?:(MULTI)|EXEC)\r\n", re.IGNORECASE)
_LOOKS_LIKE_A_COMMAND = re.compile(rb"\*\d+\r\n\$\d+\r\n[A-Za-z]+\r\n")


class TornEnd(NamedTuple):
    path: Path
    size: int
    whole: int
    """Where the last whole commit ends."""
    readable: int
    """Where the last whole command ends."""
    commands_follow: bool


def ends_in_zeros(journal: Path) -> bool:
    """Redis may take zeros in a last command's last argument for its real content."""
    if not (path := _newest(journal)):
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\0"


def damage(journal: Path) -> TornEnd | None:
    if not (path := _newest(journal)):
        return None
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        whole, readable = _whole_part(content)
        follow = _LOOKS_LIKE_A_COMMAND.search(content, readable + 1) is not None
        torn = TornEnd(path, len(content), whole, readable, follow)
    return torn if torn.whole < torn.size else None


def cut(torn: TornEnd) -> Path:
    """Moves the end to a file of its own, and names that."""
    kept = torn.path.parent.parent / f"torn-end-{time.time_ns()}"
    with torn.path.open("r+b") as file, kept.open("wb") as copy:
        file.seek(torn.whole)
        shutil.copyfileobj(file, copy)
        file.truncate(torn.whole)
    return kept


def _newest(journal: Path) -> Path | None:
    """The file that was written last, unless it is missing or empty."""
    names = [part.name for part in manifest.listed(journal) if part.is_increment]
    if names and (path := journal / names[-1]).exists() and path.stat().st_size:
        return path
    return None


def _whole_part(content: mmap.mmap) -> tuple[int, int]:
    """Where the last whole commit ends, and where the last whole command does."""
    end = place = 0
    in_commit = False
    while following := _skip_command(content, place):
        if bracket := _BRACKET.match(content, place):
            in_commit = bool(bracket[1])
        place = following
        if not in_commit:
            end = place
    return end, place


def _skip_command(content: mmap.mmap, place: int) -> int | None:
    if not (command := _COMMAND.match(content, place)):
        return None
    place = command.end()
    for _ in range(int(command[1])):
        if not (argument := _ARGUMENT.match(content, place)):
            return None
        place = argument.end() + int(argument[1]) + 2
        if content[place - 2 : place] != b"\r\n":
            return None
    return place
