"""The `fivefold` command as real processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile

import httpx
import psutil

from fivefold_ops.io.children import NAME_PREFIX
from tests.support import redis_server
from tests.support.forking import Fork, can_fork_with
from tests.support.waiting import until

COMMAND = (sys.executable, "-m", "fivefold_ops")
OPEN_DOORS = {"FIVEFOLD_RATE_LIMITS": "off", "FIVEFOLD_CAPTCHA": "off"}
NO_DELIVERY = {"FIVEFOLD_DELIVERY": "off"}


def environment(variables=None):
    own = {name: value for name, value in os.environ.items() if not name.startswith("FIVEFOLD_")}
    return own | {"FIVEFOLD_REDIS_SERVER": str(redis_server.program())} | (variables or {})


def fivefold(*args, env=None, ahead=0, **details):
    """Runs a command to its end. `details` are those of `subprocess.run`.

    Its domain's time is `ahead` of the store's by that many milliseconds.
    """
    words, timeout = list(map(str, args)), details.pop("timeout", 180)
    if details or not can_fork_with(env):
        assert not ahead, "only a fork can be given another time"
        details = {"capture_output": True, "text": True, "timeout": timeout} | details
        return subprocess.run([*COMMAND, *words], env=environment(env), **details)
    with NamedTemporaryFile("r") as out, NamedTemporaryFile("r") as errors:
        process = Fork(words, environment(env), out.name, errors.name, ahead)
        try:
            process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(words, process.returncode, out.read(), errors.read())


def fivefold_json(*args, exits=0, **details):
    done = fivefold(*args, "--json", **details)
    assert done.returncode == exits, done.stdout + done.stderr
    return json.loads(done.stdout)


def is_ready(url):
    try:
        return httpx.get(f"{url}/readyz", verify=False, trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


@contextmanager
def frozen(*processes):
    """They keep their connections, but do nothing."""
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)


def service_of(child):
    """The name of a child of `fivefold up`, which is a fork or a program of its own."""
    if (name := child.name()).startswith(NAME_PREFIX):
        return name.removeprefix(NAME_PREFIX)
    words = child.cmdline()
    return words[-1] if "fivefold_ops" in words else "store"


class Service:
    """`fivefold up`, `gateway`, `game` or `ranking`. Limits, the captcha and delivery start off."""

    def __init__(self, folder, name, *args, env=None, command=COMMAND, port=None):
        self.name = name
        self.url = None
        self.process = None
        self._command, self._args = command, [name, *map(str, args)]
        self._forks = command == COMMAND and can_fork_with(env)
        self._env = environment(OPEN_DOORS | NO_DELIVERY | (env or {}))
        self.port = (port or redis_server.free_port()) if name in ("up", "gateway") else None
        folder.mkdir(parents=True, exist_ok=True)
        stem = folder / f"{name}-{len(list(folder.glob('*.out')))}"
        self._out, self._log = stem.with_suffix(".out"), stem.with_suffix(".log")
        self._out.touch()

    def start(self, wait=True):
        """Again on the same port, after `stop` or `kill`."""
        args = [*self._args, *(["--port", str(self.port)] if self.port else [])]
        with self._out.open("w") as out, self._log.open("a") as log:
            if self._forks:
                self.process = Fork(args, self._env, self._out, self._log)
            else:
                command = [*self._command, *args]
                self.process = subprocess.Popen(command, stdout=out, stderr=log, env=self._env)
        return self.started() if wait else self

    def started(self):
        if self.port:
            printed = until(self._printed, 90, f"`fivefold {self.name}` to print its address")
            self.url = printed.split()[-1]
        return self

    def stop(self, how=signal.SIGTERM):
        """Its exit code."""
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        try:
            return self.process.wait(40)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)
        # The gateway of `up` dies a moment later, and a forked start can come before that.
        until(lambda: not self.port or redis_server.is_free(self.port), what="its port to be free")

    def children(self):
        """What `fivefold up` runs, by name; its Redis is `store`."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if child.cmdline():
                    found[service_of(child)] = child
        return found

    def log_text(self):
        return self._log.read_text()

    def log(self):
        lines = self.log_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith("\n")]

    def _printed(self):
        assert self.process.poll() is None, self.log_text()
        text = self._out.read_text()
        return text if text.endswith("\n") else None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
