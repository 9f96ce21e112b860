"""The code of each released format, run from its own commit on today's dependencies."""

import io
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from tests.support.tools import ROOT

RELEASES = {1: "e6740bb", 2: "bc0f619"}


@cache
def source(release=1):
    folder = ROOT / ".cache" / "releases" / RELEASES[release]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        packed = subprocess.run(
            ["git", "archive", RELEASES[release]], cwd=ROOT, capture_output=True
        )
        assert packed.returncode == 0, f"This needs a clone with its history: {packed.stderr}"
        with (
            tempfile.TemporaryDirectory(dir=folder.parent) as draft,
            tarfile.open(fileobj=io.BytesIO(packed.stdout)) as files,
        ):
            files.extractall(f"{draft}/source", filter="data")
            try:
                Path(draft, "source").rename(folder)
            except OSError:
                assert folder.exists(), "another test process unpacks it too"
    return folder


def variables(release=1):
    """They put the release's packages before today's."""
    roots = [source(release) / "shared", *sorted(source(release).glob("services/*"))]
    return {"PYTHONPATH": ":".join(map(str, roots))}


def python(program, *args, release=1):
    """Runs a program against the release's packages, and gives what it prints."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, *map(str, args)],
        env=variables(release),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
