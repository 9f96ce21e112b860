"""Stops an archiver between two of its steps. A copy of the package calls `spring` at each."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

BEFORE = {
    "copying": "await store.archive.write(steps)",
    "reading_back": "await _read_back(store, partition, packed, numbered)",
    "deleting": "await _delete(store, partition, before, ended, entries[-1])",
    "evicting": "return len(entries)",
}


def lay(folder):
    """The variables that make a process run the copy."""
    from tests.faults.mutants import change_copy

    for step, line in BEFORE.items():
        call = f"__import__('traps').spring({step!r}); "
        variables = change_copy(folder, "fivefold/engine/archiver.py", line, call + line)
    shutil.copy(__file__, folder)
    return variables


def arm(folder, step, signal):
    """The next archiver to get there sends itself the signal."""
    (folder / "arming").write_text(str(int(signal)))
    (folder / "arming").rename(folder / step)


def caught(folder):
    """Its process id, once."""
    for path in folder.glob("caught-*"):
        path.unlink()
        return int(path.name.partition("-")[2])
    return None


def spring(step):
    trap = Path(__file__).with_name(step)
    with suppress(FileNotFoundError):
        signal = int(trap.read_text())
        trap.rename(trap.with_name(f"caught-{os.getpid()}"))
        os.kill(os.getpid(), signal)
