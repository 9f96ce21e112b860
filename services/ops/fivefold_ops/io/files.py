"""The files that commands read and write. `-` is standard input or output."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fivefold_ops.errors import CannotRun

STANDARD = "-"
PARTIAL = ".fivefold-{}.partial"
"""The name of a file while it is written."""


@contextmanager
def reading(name: str) -> Iterator[BinaryIO]:
    if name == STANDARD:
        if sys.stdin.isatty():
            raise CannotRun("Name a file, or pipe one in.")
        yield sys.stdin.buffer
        return
    try:
        file = Path(name).expanduser().open("rb")
    except OSError as error:
        raise CannotRun(f"Cannot read {name}: {error.strerror}.") from None
    with file:
        yield file


@contextmanager
def rereading(name: str) -> Iterator[BinaryIO]:
    """For a file that is read more than once. What a pipe gives is copied first."""
    with reading(name) as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy


@contextmanager
def writing(name: str, *, force: bool, secret: bool = False) -> Iterator[BinaryIO]:
    """The file appears whole and on disk, or not at all. Only `force` replaces another."""
    try:
        path = Path(name).expanduser()
        if is_standard_output(name):
            if secret and sys.stdout.isatty():
                raise CannotRun("This is not for a terminal. Name a file, or pipe it somewhere.")
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(name):
            # A pipe or a device must be written to, never replaced.
            with path.open("wb") as device:
                yield device
        else:
            with _replacing(path.resolve(), force, 0o600 if secret else 0o666) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CannotRun(f"Cannot write {name}: {error.strerror or error}.") from None


def check_writable(name: str, *, force: bool) -> None:
    """Checks that the file can be written, so that a long job fails at its start."""
    path = Path(name).expanduser()
    if path.is_dir():
        raise CannotRun(f"{path} is a folder. Name a file.")
    if would_replace(name) and not force:
        raise CannotRun(f"{path} exists. Name another file, or add --force to replace it.")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        raise CannotRun(f"Cannot write in {path.parent}. Check that folder.")


def would_replace(name: str) -> bool:
    path = Path(name).expanduser()
    return not is_standard_output(name) and path.is_file() and path.stat().st_size > 0


def is_standard_output(name: str) -> bool:
    return name in (STANDARD, "/dev/stdout")


def is_stream(name: str) -> bool:
    """Whether it is standard output, a pipe or a device, and so no ordinary file."""
    path = Path(name).expanduser()
    return is_standard_output(name) or (path.exists() and not path.is_file())


def are_same(one: str, other: str) -> bool:
    return Path(one).expanduser().resolve() == Path(other).expanduser().resolve()


@contextmanager
def _replacing(path: Path, force: bool, mode: int) -> Iterator[BinaryIO]:
    check_writable(str(path), force=force)
    partial = path.with_name(PARTIAL.format(secrets.token_hex(4)))
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_writable(str(path), force=force)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    # Some file systems cannot sync a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
