"""Keeps all of an SQLite archive in its main file, and refuses a `-wal` that is another copy's.

Every write is counted in the file's `user_version`, and is moved out of the `-wal` before the next
begins. So a `-wal` holds one write at most, and losing it loses nothing that has left Redis.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fivefold.store.archive._errors import WrongArchive

BUSY_SECONDS = 20


class _Stamp(NamedTuple):
    writes: int
    """It is 0 in the archives of Fivefold 1.0, which did not count them."""
    schema: int
    """A copy that VACUUM has laid out anew has another."""


def connect(path: Path, options: str, timeout: float = BUSY_SECONDS) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?{options}"
    return sqlite3.connect(uri, timeout=timeout, isolation_level=None, uri=True)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Locks the folder. Before 3.51.3, SQLite can lose a commit that meets another's checkpoint."""
    folder, deadline = os.open(path.parent, os.O_RDONLY), time.monotonic() + BUSY_SECONDS
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise OSError("another process has kept its folder locked")
            time.sleep(0.005)
        yield
    finally:
        os.close(folder)


def has_writer(path: Path) -> bool:
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(folder)
    return False


def vouch(path: Path) -> None:
    """Gives the `-wal` the main file's time, so that others can tell a write from an overwrite."""
    # Only the file's owner may. Without it the others reconnect, which is merely slower.
    with suppress(PermissionError):
        changed = path.stat().st_mtime_ns
        os.utime(f"{path}-wal", ns=(changed, changed))


def checkpoint(database: sqlite3.Connection) -> None:
    """Empties the `-wal` into the main file. Call it as the `sole_writer`."""
    if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise OSError("another program's long transaction keeps it from being written")


def count_write(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA user_version = {_stamp(database).writes + 1}")


def check(path: Path) -> None:
    """Call it before opening the file for writing, since SQLite applies any `-wal` to any file."""
    with suppress(sqlite3.DatabaseError):
        if _fits(path, thorough=False):
            return
    # What looks wrong may be a write that is under way.
    with sole_writer(path):
        try:
            fits = _fits(path, thorough=True)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
                raise
            fits = False
        if not fits:
            raise WrongArchive(
                f"The archive {path} does not fit the {path.name}-wal beside it, which is from"
                " another copy. Both are unchanged. Put back the file that goes with it, or, if"
                " this file is the latest copy, delete its -wal and -shm files."
            )
        with closing(connect(path, "mode=rw", timeout=0)) as database, suppress(OSError):
            checkpoint(database)


def _fits(path: Path, thorough: bool) -> bool:
    try:
        if not Path(f"{path}-wal").stat().st_size:
            return True
    except FileNotFoundError:
        return True
    if not path.stat().st_size:
        return False
    with closing(connect(path, "immutable=1")) as main_file:
        # A checkpoint that was cut short may have left it shorter than its header says.
        main_file.execute("PRAGMA writable_schema = ON")
        alone = _stamp(main_file)
    with closing(connect(path, "mode=ro")) as database:
        joined = _stamp(database)
        if joined.writes - alone.writes not in (0, 1):
            return False
        if alone.writes and alone.schema == joined.schema:
            return True
        return thorough and _is_whole(database)


def _stamp(database: sqlite3.Connection) -> _Stamp:
    pragmas = ("PRAGMA user_version", "PRAGMA schema_version")
    return _Stamp(*(database.execute(pragma).fetchone()[0] for pragma in pragmas))


def _is_whole(database: sqlite3.Connection) -> bool:
    if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        return False
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'progress'").fetchall():
        return True
    unlogged = (
        "SELECT 1 FROM progress LEFT JOIN logs USING (log, number)"
        " WHERE number > 0 AND entry IS NULL"
    )
    return not database.execute(unlogged).fetchall()
