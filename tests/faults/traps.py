"""Stops a process between two of its steps. A copy of the package calls `spring` at each."""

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
BEFORE_SLEEP = {
    "copying_sleepers": "await store.archive.write(steps)",
    "reading_sleepers_back": "marks = {one.game.id:",
    "deleting_sleepers": "return await _delete(store, partition, number, key, idle)",
}
_OF_A_BACKUP = {
    "fivefold_ops/io/files.py": {"naming_a_file": "partial.replace(path)"},
    "fivefold_ops/backup/adding.py": {
        "saving_history": "at = store.clock.now()",
        "its_manifest": "new.finish(manifest, at)",
        "dropping_old_ones": "folder.keep_newest(keep)",
    },
    "fivefold_ops/backup/folder.py": {"deleting_their_files": "self.sweep()"},
}
BEFORE_BACKUP = [step for lines in _OF_A_BACKUP.values() for step in lines]
_PLACES = {
    **_OF_A_BACKUP,
    "fivefold/engine/archiver.py": BEFORE,
    "fivefold/features/games/sleep.py": BEFORE_SLEEP,
    "fivefold/features/games/aggregate.py": {"waking": "self._waking.write(writes)"},
}


def lay(folder):
    """The variables that make a process run the copy."""
    from tests.faults.mutants import change_copy

    for path, lines in _PLACES.items():
        for step, line in lines.items():
            call = f"__import__('traps').spring({step!r}); "
            variables = change_copy(folder, path, line, call + line)
    shutil.copy(__file__, folder)
    return variables


def catch(folder, step, signal):
    """The next process to get there sends itself the signal. Returns its id."""
    arm(folder, step, signal)
    return wait_for(folder, step)


def arm(folder, step, signal):
    (folder / "arming").write_text(str(int(signal)))
    (folder / "arming").rename(folder / step)


def wait_for(folder, step):
    from tests.support.waiting import until

    return until(lambda: _caught(folder), 90, f"a process to come to {step}")


def _caught(folder):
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
