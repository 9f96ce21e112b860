"""A real PostgreSQL on loopback, which a test may stop, freeze and kill."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.redis_server import free_port
from tests.support.tools import install, tool
from tests.support.waiting import until

_NOBODY = 65534


def run_sql(url, statement, *values):
    with psycopg.connect(url, autocommit=True, connect_timeout=10) as connection:
        cursor = psycopg.RawCursor(connection).execute(statement, values)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    """It refuses to run as root, so root runs it as nobody."""

    def __init__(self):
        self.port = free_port()
        self.process = None
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._programs = tool("postgresql").parent
        self._user = {}
        if os.geteuid() == 0:
            os.chown(self._folder, _NOBODY, _NOBODY)
            self._user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            if not all(folder.stat().st_mode & 1 for folder in self._programs.resolve().parents):
                # The checkout is closed to that user, and a copy would keep its built-in paths.
                self._programs = install("postgresql", self._folder).parent

    def url(self, database="postgres"):
        return f"postgresql://fivefold@127.0.0.1:{self.port}/{database}"

    def new_database(self, copy_of="template0"):
        """Its URL."""
        name = f"archive_{secrets.token_hex(4)}"
        run_sql(self.url(), f"CREATE DATABASE {name} TEMPLATE {copy_of}")
        return self.url(name)

    def start(self):
        settings = ("-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        with (self._folder / "log").open("a") as log:
            command = self._command("postgres", *settings)
            self.process = subprocess.Popen(command, stderr=log, cwd="/", **self._user)
        until(self._answers, 90, "PostgreSQL to start")
        return self

    def restart_with(self, files):
        """Puts files in its data folder, by name."""
        self.stop()
        for name, content in files.items():
            (path := self._folder / "data" / name).write_bytes(content)
            path.chmod(0o600)
            if self._user:
                os.chown(path, _NOBODY, _NOBODY)
        return self.start()

    def family(self):
        server = psutil.Process(self.process.pid)
        return [server, *server.children()]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def kill(self):
        self.process.send_signal(signal.SIGSTOP)
        family = self.family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        until(lambda: not any(map(_lives, family)), what="PostgreSQL's processes to end")

    def _command(self, program, *args):
        return [self._programs / program, "-D", self._folder / "data", *args]

    def _answers(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return run_sql(self.url(), "SELECT 1")
        return False

    def __enter__(self):
        options = ("-U", "fivefold", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        command = self._command("initdb", *options)
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", **self._user)
        assert done.returncode == 0, done.stderr
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()
        shutil.rmtree(self._folder)


@contextmanager
def pgbouncer(server, folder):
    """Its port. It pools by transaction, and keeps nothing of a session from one to the next."""
    port, program = free_port(), tool("pgbouncer")
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port} user=fivefold\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\nserver_reset_query_always = 1\n"
    )
    user = ["--user", "nobody"] if os.geteuid() == 0 else []
    process = subprocess.Popen(
        [program, "--quiet", *user, folder / "pgbouncer.ini"],
        env={"LD_LIBRARY_PATH": str(program.parents[1] / "lib")},
    )

    def answers():
        assert process.poll() is None
        with suppress(psycopg.OperationalError):
            return run_sql(f"postgresql://fivefold@127.0.0.1:{port}/postgres", "SELECT 1")
        return False

    try:
        until(answers, what="PgBouncer to start")
        yield port
    finally:
        process.terminate()
        process.wait()


def _lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
