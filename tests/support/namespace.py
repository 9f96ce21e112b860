"""A network namespace of the tests' own, which has only loopback. Making one needs root."""

import os
import subprocess
import sys
from pathlib import Path

_OUTER = "TESTS_OUTER_NETWORK"


def is_own():
    return os.environ.get(_OUTER, _current()) != _current()


def enter():
    """Starts this program again, in a new one. It ends with the last of its processes."""
    if not is_own():
        command = ["unshare", "--net", *sys.orig_argv]
        command[2] = sys.executable
        os.execvpe(command[0], command, os.environ | {_OUTER: _current()})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def apart(command, number):
    """In such a namespace it runs in a group of its own, by which a firewall can tell it."""
    return ["setpriv", f"--regid={number}", "--keep-groups", *command] if is_own() else command


def _current():
    return str(Path("/proc/self/ns/net").readlink())
