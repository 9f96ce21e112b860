"""The data folder: where its files are, and who owns it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.tables = root / "tables"
        self.store = root / "store"
        self.log = self.store / "server.log"
        self.journal = self.store / "appendonlydir"
        self.program_note = self.store / "program"
        self.archive = self.store / "archive.sqlite3"
        self.archive_url = f"sqlite:{self.archive}"
        self.last_seen = self.store / "last-seen"
        self.repair_note = self.store / "repairing"
        self.socket_note = self.store / "socket"
        self.owner_lock = self.store / "owner.lock"
        self.server_lock = self.store / "server.lock"
        """The server itself holds this one, so it is held for as long as a server lives."""

    def create(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        self.store.mkdir(mode=0o700, exist_ok=True)
        self.store.chmod(0o700)

    def has_run(self) -> bool:
        return self.journal.exists() or self.program_note.exists()

    def url(self) -> str:
        return f"unix://{quote(self.socket_note.read_text())}"

    def running_url(self) -> str | None:
        if not self.socket_note.exists():
            return None
        with locked(self.server_lock) as free:
            return self.url() if free is None else None


def note(path: Path, text: str) -> None:
    """Writes only a change, so that a store can start on a full disk."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


@contextmanager
def locked(path: Path) -> Iterator[int | None]:
    """The lock's descriptor, or None if someone else has the lock."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held: int | None = descriptor
        except BlockingIOError:
            held = None
        yield held
    finally:
        os.close(descriptor)
