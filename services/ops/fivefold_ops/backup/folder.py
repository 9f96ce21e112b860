"""A folder of backups. Each file appears whole or not at all, and never changes.

    taken/NUMBER-SITE-TIME.json    a backup's manifest, which names its files and is written last
    redis/NUMBER-SITE-RANDOM.gz    its copy of what is in Redis
    history/…, asleep/…            pages of logs and sleeping games, which later backups share

`NUMBER` is that of the backup that wrote the file, so the order needs no clock. This is a storage
contract.
"""

import asyncio
import fcntl
import hashlib
import os
import re
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Raw, Struct, field

from fivefold import times
from fivefold.store.meta import FORMAT
from fivefold_ops.backup import file_format
from fivefold_ops.backup.amounts import Tally
from fivefold_ops.backup.file_format import Chunk
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output

REDIS, HISTORY, ASLEEP, TAKEN = KINDS = "redis", "history", "asleep", "taken"

_PART = r"(?:redis|history|asleep)/(\d{8,})-([0-9a-f]{8})-[0-9a-f]{8}\.gz"
_MANIFEST = r"taken/(\d{8,})-([0-9a-f]{8})-(\d{8}T\d{6}\.\d{3}Z)\.json"
_LOCK = ".lock"
_LOCK_SECONDS = 900

Position = tuple[int, str]
"""The number of a log's entry, and a digest of it."""


class Part(Struct, omit_defaults=True):
    file: Annotated[str, Meta(pattern=rf"^{_PART}\Z")]
    size: int = 0
    sha256: str = ""
    ends: dict[str, Position] = {}
    """The last entry that it has of each log."""
    tally: Tally = field(default_factory=Tally)
    level: int = 0
    """How many times its chunks have been merged into a larger file."""


class Manifest(Struct):
    store_format: int
    epoch: int
    redis: Part
    history: list[Part]
    asleep: list[Part] = []
    slept: list[int] = []
    """For each partition, the last step whose sleeping games are in `asleep`."""
    keep: int = 0
    """How many backups the folder was to keep."""
    last_read: str = ""
    """The shared file that was the last to have its turn to be checked."""
    skipped: list[str] = []
    """The ids of the actions that `--skip` has left out of this site."""

    @property
    def parts(self) -> list[Part]:
        return [self.redis, *self.history, *self.asleep]


class _Sealed(Struct):
    format: int
    sha256: str
    manifest: Raw


class Taken(NamedTuple):
    """A backup, as the name of its manifest tells of it."""

    number: int
    at: int
    """When its copy of Redis was complete. It has nothing that was done later."""
    path: Path


class Named(NamedTuple):
    number: int
    site: str
    file: str


class Unusable(CannotRun):
    """A manifest cannot be read."""


def is_folder(name: str) -> bool:
    return name != files.STANDARD and Path(name).expanduser().is_dir()


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()

    def files(self) -> list[Named]:
        """Lists the files that backups have written, oldest first. No other is ever touched."""
        names = (f"{kind}/{one.name}" for kind in KINDS for one in self._listed(kind))
        matches = (re.fullmatch(_PART, one) or re.fullmatch(_MANIFEST, one) for one in names)
        return sorted(Named(int(one[1]), one[2], one[0]) for one in matches if one)

    def backups(self) -> list[Taken]:
        """Oldest first."""
        matches = (re.fullmatch(_MANIFEST, one.file) for one in self.files())
        return [
            Taken(int(one[1]), times.from_text(one[3]), self.path / one[0])
            for one in matches
            if one
        ]

    def check_is_for(self, store: str) -> None:
        """An emptied site must not push the backups of the lost one out."""
        if any(one.site != _site(store) for one in self.files()):
            raise CannotRun(
                f"{self.path} has the backups of another site. Restore that site from it, or name"
                " another folder for this one."
            )

    def manifest(self, taken: Taken) -> Manifest:
        try:
            sealed = msgspec.json.decode(taken.path.read_bytes(), type=_Sealed)
            if sealed.format > FORMAT:
                raise CannotRun(f"{taken.path} needs a newer Fivefold. Upgrade.")
            if hashlib.sha256(sealed.manifest).hexdigest() != sealed.sha256:
                raise ValueError("its checksum does not match")
            return msgspec.json.decode(sealed.manifest, type=Manifest)
        except OSError as error:
            raise Unusable(f"{taken.path} cannot be read: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise Unusable(f"{taken.path} is damaged: {error}.") from None

    def newest(self) -> tuple[Taken, Manifest] | None:
        """Returns the newest backup whose manifest can be read, and warns of any later one."""
        for taken in reversed(self.backups()):
            try:
                return taken, self.manifest(taken)
            except Unusable as damage:
                output.warning(f"{damage} That backup cannot be restored.")
        return None

    def fault(self, part: Part, *, reading: bool) -> str | None:
        """Says what is wrong with a file. Without `reading`, only its size is checked."""
        path = self.path / part.file
        try:
            if (size := path.stat().st_size) != part.size:
                return f"{path} is damaged: it has {size:,} bytes in place of {part.size:,}."
            if reading and _sha256(path) != part.sha256:
                return f"{path} is damaged: its checksum does not match."
        except FileNotFoundError:
            return f"{path} is missing."
        except OSError as error:
            return f"{path} cannot be read: {error.strerror}."
        return None

    def read(self, file: str) -> Iterator[Chunk]:
        with files.reading(name := str(self.path / file)) as opened:
            yield from file_format.read(opened, name)

    @contextmanager
    def held_for_reading(self) -> Iterator[None]:
        """Keeps backups from deleting files meanwhile. A copy may have no lock, and needs none."""
        try:
            lock = (self.path / _LOCK).open("rb")
        except OSError:
            yield
            return
        with lock:
            if not _try_lock(lock.fileno(), fcntl.LOCK_SH):
                output.warning(f"Waiting for a backup into {self.path} to end.")
                fcntl.flock(lock, fcntl.LOCK_SH)
            yield

    def prepare(self) -> None:
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            for kind in KINDS:
                (self.path / kind).mkdir(0o700, exist_ok=True)
            os.close(os.open(self.path / _LOCK, os.O_RDWR | os.O_CREAT, 0o600))
        except FileExistsError as error:
            raise CannotRun(f"{error.filename} is a file. Backups need a folder there.") from None
        except OSError as error:
            raise CannotRun(f"Cannot write in {self.path}: {error.strerror}.") from None

    @asynccontextmanager
    async def held_for_writing(self) -> AsyncIterator[None]:
        self.prepare()
        give_up = time.monotonic() + _LOCK_SECONDS
        with (self.path / _LOCK).open("r+b") as lock:
            if not _try_lock(lock.fileno(), fcntl.LOCK_EX):
                output.warning(f"Waiting for another backup or a restore in {self.path} to end.")
            while not _try_lock(lock.fileno(), fcntl.LOCK_EX):
                if time.monotonic() > give_up:
                    raise CannotRun(f"Another backup or a restore still uses {self.path}.")
                await asyncio.sleep(0.1)
            yield

    def keep_newest(self, count: int) -> None:
        # The manifests go first, so that no backup is ever listed without its files.
        for taken in self.backups()[:-count]:
            taken.path.unlink()
        self.sweep()

    def sweep(self) -> None:
        """Deletes the files that no backup needs, such as those of an interrupted one."""
        needed, unknown_until = set[str](), 0
        for taken in self.backups():
            try:
                needed |= {part.file for part in self.manifest(taken).parts}
            except Unusable:
                # A whole copy of it may yet come, and need any file that is no newer.
                unknown_until = taken.number
        for one in self.files():
            if one.number > unknown_until and one.file not in needed and one.file.endswith(".gz"):
                (self.path / one.file).unlink()
        for kind in KINDS:
            for partial in (self.path / kind).glob(files.PARTIAL.format("*")):
                partial.unlink()

    def _listed(self, kind: str) -> list[Path]:
        with suppress(FileNotFoundError, NotADirectoryError):
            return list((self.path / kind).iterdir())
        return []


class NewBackup:
    """Writes the files of one backup. The folder must be held for writing."""

    def __init__(self, folder: Folder, store: str, version: int) -> None:
        self.number = 1 + max((one.number for one in folder.files()), default=0)
        self.added_bytes = 0
        self._folder, self._version = folder, version
        self._prefix = f"{self.number:08}-{_site(store)}"

    @contextmanager
    def writing(self, kind: str) -> Iterator[tuple[Part, file_format.Writer]]:
        """The part gets its size and checksum at the end."""
        part = Part(f"{kind}/{self._prefix}-{secrets.token_hex(4)}.gz")
        path = self._folder.path / part.file
        with (
            files.writing(str(path), force=False, secret=True) as file,
            closing(file_format.Writer(file, self._version)) as writer,
        ):
            yield part, writer
            writer.seal()
        part.size, part.sha256 = path.stat().st_size, _sha256(path)
        self.added_bytes += part.size

    def finish(self, manifest: Manifest, at: int) -> None:
        content = msgspec.json.encode(manifest)
        sealed = _Sealed(FORMAT, hashlib.sha256(content).hexdigest(), Raw(content))
        name = f"{self._prefix}-{re.sub('[-:]', '', times.to_text(at))}.json"
        with files.writing(str(self._folder.path / TAKEN / name), force=False, secret=True) as file:
            self.added_bytes += file.write(msgspec.json.encode(sealed) + b"\n")


def _site(store: str) -> str:
    return hashlib.sha256(store.encode()).hexdigest()[:8]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
