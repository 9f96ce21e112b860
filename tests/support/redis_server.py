"""Real Redis servers for tests."""

import asyncio
import fcntl
import os
import secrets
import socket
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import docker
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from fivefold_ops.embedded.program import find_program
from tests.support.waiting import until

DURABLE = ("--appendonly", "yes", "--appendfsync", "always", "--save", "")
DURABLE += ("--aof-load-truncated", "no")

# Read at import: the tests' own environment is cleared of FIVEFOLD_* variables.
_CHOSEN = os.environ.get("FIVEFOLD_REDIS_SERVER")
_PORTS_GIVEN = set()


@cache
def program():
    """FIVEFOLD_REDIS_SERVER, or what `fivefold up` would use."""
    return asyncio.run(find_program(Path(_CHOSEN) if _CHOSEN else None))


@cache
def use_containers():
    try:
        return not _CHOSEN and docker.from_env(timeout=2).ping()
    except Exception:
        return False


def free_port():
    """Below the ports of outgoing connections, which could take it while its server is down."""
    claims = _port_claims()
    while True:
        port = 10_000 + secrets.randbelow(22_000)
        if port not in _PORTS_GIVEN:
            with suppress(OSError):
                fcntl.lockf(claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
                if is_free(port):
                    _PORTS_GIVEN.add(port)
                    return port


def is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


@cache
def _port_claims():
    """A process locks a byte for each of its ports, so that no other takes one that is idle."""
    path = Path(tempfile.gettempdir(), f"fivefold-test-ports-{os.getuid()}")
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)


def connect(url, **options):
    return redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **options)


class RedisServer:
    """A local server, which a test may kill and start again on the same port and files."""

    def __init__(self, folder, *settings, server=None, env=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.settings = settings
        self.process = None
        self._env = env
        self._server = server or program()

    def start(self, wait=True):
        command = [self._server, "--bind", "127.0.0.1", "--port", str(self.port), *DURABLE]
        with (self.folder / "redis.log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, *self.settings], cwd=self.folder, stdout=log, env=self._env
            )
        if wait:
            until(self.answers, what="Redis to start")
        return self

    def answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        try:
            with connect(self.url) as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
