"""Programs that some tests need. `.ci/tools` lists them, and is run on first need."""

import fcntl
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]

_TOOLS = ROOT / ".cache" / "tools"
_SERVERS = {"redis-6.2": "redis-server", "redis-7.0": "redis-server", "valkey": "valkey-server"}


@cache
def tool(name):
    program = _SERVERS.get(name, name)
    # Whichever of these is on PATH is unlikely to be the version asked for.
    on_path = None if program in ("redis-server", "python3.13") else shutil.which(program)
    if on_path and not (_TOOLS / name / ".installed").exists():
        return Path(on_path)
    return install(name, _TOOLS)


def install(name, folder):
    """The tool's program in this folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = subprocess.run(
            ["bash", ROOT / ".ci" / "tools", name],
            env=os.environ | {"PYTHON": sys.executable, "TOOLS_DIR": str(folder)},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, f"{name} is missing: run .ci/tools\n{done.stdout}{done.stderr}"
    return folder / name / "bin" / _SERVERS.get(name, name)
