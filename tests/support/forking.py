"""Starts `fivefold` in a fork of a process that has already imported the code.

Imports are most of what a start costs. Each command still has a process of its own, and enters
the product as `python -m fivefold_ops` does.
"""

import atexit
import gc
import importlib
import itertools
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path

# None of these may start a thread on import, as numpy does: a fork would lose it.
_LIBRARIES = (
    *("aiosmtplib", "argon2", "faststream.redis", "httpx", "litestar", "msgspec", "picows"),
    *("prometheus_client", "redis.asyncio", "regex", "rich.progress", "rich_click", "structlog"),
    *("uvicorn", "uvloop", "fivefold_ops.cli"),
)
_ASKING = threading.RLock()
_NUMBERS = itertools.count()


def can_fork_with(variables):
    """Others might be read by the interpreter or by a library, which a fork is too late for."""
    return all(name.startswith("FIVEFOLD_") for name in variables or ())


class Fork:
    """The part of `subprocess.Popen` that tests use. Output is added to the two files."""

    def __init__(self, args, env, stdout, stderr, ahead=0):
        self.args, self.returncode = args, None
        files = [os.devnull, str(stdout), str(stderr)]
        order = {"args": args, "env": env, "cwd": str(Path.cwd()), "files": files, "ahead": ahead}
        self.pid = _ask(start=order)

    def poll(self):
        with _ASKING:
            if self.returncode is None:
                self.returncode = _ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        with _ASKING:
            if self.poll() is None:
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent():
    pipe = subprocess.PIPE
    process = subprocess.Popen([sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, bufsize=0)
    atexit.register(process.communicate)
    return process


def _ask(**order):
    with _ASKING:
        number = next(_NUMBERS)
        _parent().stdin.write(json.dumps([number, order]).encode() + b"\n")
        # A test that timed out here has left its answer behind.
        for answered, answer in map(json.loads, _parent().stdout):
            if answered == number:
                return answer
    raise AssertionError("the process that forks `fivefold` has ended")


def _serve():
    """Returns in each child with what it is to run, and in the parent when the tests end."""
    with os.fdopen(os.dup(0)) as orders:
        for number, order in map(json.loads, orders):
            if "poll" in order:
                ended, status = os.waitpid(order["poll"], os.WNOHANG)
                answer = os.waitstatus_to_exitcode(status) if ended else None
            elif not (answer := os.fork()):
                return order["start"]
            os.write(1, json.dumps([number, answer]).encode() + b"\n")
    return None


def _become(args, env, cwd, files, ahead):
    for number, name in enumerate(files):
        with Path(name).open("ab" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if ahead:
        from fivefold.store.clock import Clock

        Clock.now = lambda clock: clock.store_now() + ahead
    sys.argv[1:] = args
    runpy.run_module("fivefold_ops", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for library in _LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    # Ctrl-C reaches the whole group, and the tests must still be able to stop what they started.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    if command := _serve():
        signal.signal(signal.SIGINT, on_interrupt)
        _become(**command)
