"""Redis's list of the files that make up its append-only file."""

import re
from pathlib import Path
from typing import NamedTuple

from fivefold.store.replies import text

NAME = "appendonly.aof.manifest"

_PART = re.compile(r"appendonly\.aof\.(\d+)\.(?:(base)\.(?:rdb|aof)|incr\.aof)")


class Part(NamedTuple):
    """A base holds the data as of a rewrite, and the increments what came after."""

    is_increment: bool
    number: int
    name: str


def part_named(name: str) -> Part | None:
    match = _PART.fullmatch(name)
    return Part(not match[2], int(match[1]), name) if match else None


def listed(journal: Path) -> list[Part]:
    """Returns the manifest's files, in the order in which Redis loads them."""
    path = journal / NAME
    lines = text(path.read_bytes()).splitlines() if path.exists() else []
    names = [words[1] for words in map(str.split, lines) if words[5:6] in (["b"], ["i"])]
    return sorted(filter(None, map(part_named, names)))


def present(journal: Path) -> list[Part]:
    return sorted(filter(None, (part_named(path.name) for path in journal.glob("*"))))


def write(journal: Path, parts: list[Part]) -> None:
    kinds = {False: "b", True: "i"}
    lines = [f"file {one.name} seq {one.number} type {kinds[one.is_increment]}\n" for one in parts]
    (journal / NAME).write_text("".join(lines))
