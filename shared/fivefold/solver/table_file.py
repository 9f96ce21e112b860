"""A table on disk: its SHA-256, then its cells as little-endian doubles, row by row.

numpy and the solver are imported late: a service pays for them only once it has a table to read.
"""

import fcntl
import hashlib
import mmap
from pathlib import Path
from typing import TYPE_CHECKING

from fivefold.rules import RuleSet

if TYPE_CHECKING:
    from fivefold.solver.solve import Progress, Solver

# Raise it when the layout or the meaning of a cell changes. Rule sets themselves never change.
_FORMAT = 2
_CELL = "<f8"
_DIGEST_BYTES = 32


class TableError(Exception):
    """A table could not be built or kept. The message says what to do."""


def table_path(folder: Path, rules: RuleSet) -> Path:
    """Stores that share a folder may each have their own set under one id."""
    return folder / f"{rules.id}.{hashlib.sha256(rules.packed).hexdigest()[:16]}.v{_FORMAT}.table"


def load(folder: Path, rules: RuleSet) -> "Solver | None":
    """Reads a table. Returns None if the file is missing, unreadable, cut off or damaged."""
    path = table_path(folder, rules)
    try:
        # Mapped, so that processes share one copy, and the system can drop one that nobody uses.
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):  # An empty file cannot be mapped.
        return None
    cells = content[_DIGEST_BYTES:]
    if content[:_DIGEST_BYTES] != _digest(path, cells):
        return None

    import numpy as np

    from fivefold.solver.solve import Solver, scoring_of

    return Solver(rules, np.frombuffer(cells, _CELL).reshape(scoring_of(rules).shape))


def load_or_build(folder: Path, rules: RuleSet, progress: "Progress | None" = None) -> "Solver":
    """Blocks for as long as it takes. Of several processes, one builds and the others wait."""
    if solver := load(folder, rules):
        return solver
    path = table_path(folder, rules)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return load(folder, rules) or _build(path, rules, progress)
    except OSError as error:
        raise TableError(
            f"Cannot keep the solver's tables in {folder}: {error.strerror}."
            " Make that folder writable, or choose another."
        ) from error


def _build(path: Path, rules: RuleSet, progress: "Progress | None") -> "Solver":
    from fivefold.solver.solve import Solver, build_table

    partial = path.with_suffix(".partial")
    # Opened first, so that a folder that cannot be written costs no build.
    with partial.open("wb") as file:
        table = build_table(rules, progress)
        cells = table.astype(_CELL, copy=False).data
        file.write(_digest(path, cells))
        file.write(cells)
    # No fsync: a file torn by a power cut fails its digest, and is built again.
    partial.replace(path)
    return Solver(rules, table)


def _digest(path: Path, cells: memoryview) -> bytes:
    """The name counts too, since two rule sets' tables can have the same shape."""
    digest = hashlib.sha256(path.name.encode())
    digest.update(cells)
    return digest.digest()
