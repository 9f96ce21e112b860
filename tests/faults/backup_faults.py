"""What can go wrong with a backup into a folder, while play goes on."""

import json
import resource
import signal
import subprocess
import tempfile

import psutil

from fivefold import times
from fivefold_ops.backup import choosing
from fivefold_ops.backup.folder import Folder
from tests.faults import traps
from tests.support.processes import COMMAND, environment, fivefold, fivefold_json
from tests.support.waiting import until

_KEEP = 2


def _kill_before(step):
    def fault(stage, _chance):
        _have_one(stage)
        traps.arm(stage.copy, step, signal.SIGKILL)
        with _start(stage) as backup:
            traps.wait_for(stage.copy, step)
            assert backup.wait(60) == -signal.SIGKILL
        _check_every_backup(stage)

    fault.__name__ = f"kill_backup_before_{step}"
    return fault


def run_two_backups(stage, chance):
    """One is frozen while play goes on, and another waits for it."""
    _have_one(stage)
    traps.arm(stage.copy, step := chance.choice(list(traps.BEFORE_BACKUP)), signal.SIGSTOP)
    with _start(stage) as first:
        frozen = psutil.Process(traps.wait_for(stage.copy, step))
        with _start(stage) as second:
            try:
                before = stage.logged()
                until(lambda: stage.logged() >= before + 8, 90, "games to end and begin")
            finally:
                frozen.resume()
            for backup in (first, second):
                assert backup.wait(120) == 0, backup.stderr.read()
    _check_every_backup(stage)


def fill_the_backups_disk(stage, chance):
    _have_one(stage)
    most = chance.randrange(100, 600)
    with _start(stage, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))) as backup:
        assert backup.wait(120) == 2, backup.stderr.read()
    _check_every_backup(stage)


BACKUP_FAULTS = (*map(_kill_before, traps.BEFORE_BACKUP), run_two_backups, fill_the_backups_disk)


def findings(stage):
    """Takes a last backup, and then restores and audits each that the folder has kept."""
    if not _folder(stage).backups():
        return []
    _back_up(stage)
    found = []
    for taken in _folder(stage).backups():
        with tempfile.TemporaryDirectory(dir=stage.copy.parent) as data:
            at = ("--at", times.to_text(taken.at))
            restored = fivefold_json("restore", _folder(stage).path, *at, "--data", data)
            report = json.loads(fivefold("audit", "--data", data, "--json").stdout)
        found += [f"backup {taken.number}: {one}" for one in report["findings"]]
        if report["games"] != restored["games"]:
            found.append(f"backup {taken.number}: the log lacks some of its games")
    return found


def _folder(stage):
    return Folder(stage.copy.with_name("backups"))


def _start(stage, limit=None):
    words = ("backup", "--into", _folder(stage).path, "--keep", _KEEP, *stage.store)
    return subprocess.Popen(
        [*COMMAND, *map(str, words)],
        env=environment(stage.env),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=limit,
    )


def _have_one(stage):
    if not _folder(stage).backups():
        _back_up(stage)


def _back_up(stage):
    """It must meet no damage, in the store or in the folder."""
    with _start(stage) as backup:
        errors = backup.communicate(timeout=120)[1]
    assert (backup.returncode, errors) == (0, ""), errors


def _check_every_backup(stage):
    folder = _folder(stage)
    assert folder.backups()
    for taken in folder.backups():
        assert choosing.choose(folder, taken.at)[0] == taken
