"""One server of a Cluster or a Sentinel group, on loopback, with or without TLS and passwords."""

import subprocess
from urllib.parse import quote

import redis
import trustme
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support import namespace, redis_server
from tests.support.waiting import until

HOST = "127.0.0.1"
PASSWORD = "p@ss:w/rd,#?"
SENTINEL_PASSWORD = "s&nt=nel"


class Certificates:
    """A private authority, and one certificate that serves servers and clients alike."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.authority, self.own = folder / "ca.pem", folder / "own.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(self.own)

    def query(self):
        return f"ssl_ca_certs={quote(str(self.authority))}"


class Node:
    """With `certificates` it speaks only TLS, and wants a password."""

    def __init__(self, folder, settings=(), certificates=None, sentinel=False):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = redis_server.free_port()
        self.address = f"{HOST}:{self.port}"
        self.process, self.env = None, None
        self._config = folder / "server.conf"
        self._command = namespace.apart([redis_server.program(), self._config], self.port)
        lines = [f"bind {HOST}", f"bind-source-addr {HOST}", f"port {self.port}"]
        if sentinel:
            self._command.append("--sentinel")
        else:
            lines += ["appendonly yes", "appendfsync always", "aof-load-truncated no", 'save ""']
            lines += ["repl-diskless-sync-delay 0", f"replica-announce-ip {HOST}"]
        options = {}
        if certificates:
            password = SENTINEL_PASSWORD if sentinel else PASSWORD
            options = {"ssl": True, "ssl_ca_certs": certificates.authority, "password": password}
            options["ssl_certfile"] = certificates.own
            lines += ["port 0", f"tls-port {self.port}", f'requirepass "{password}"']
            lines += [f"tls-{part}-file {certificates.own}" for part in ("cert", "key")]
            lines += [f"tls-ca-cert-file {certificates.authority}", "tls-auth-clients optional"]
            lines += ["tls-replication yes", "tls-cluster yes", f'masterauth "{PASSWORD}"']
        self._config.write_text("\n".join([*lines, *settings, ""]))
        # One more try, since a Sentinel cuts a server's clients when it changes its role.
        self._client = redis.Redis(
            HOST, self.port, protocol=2, retry=Retry(NoBackoff(), 1), socket_timeout=30, **options
        )
        self._client.response_callbacks.clear()

    def start(self, wait=True):
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self.env, stdout=log, stderr=log
            )
        return self.started() if wait else self

    def started(self):
        until(self._answers, what=f"the server at {self.address} to start")
        return self

    @property
    def alive(self):
        return self.process is not None and self.process.poll() is None

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self._client.connection_pool.disconnect()

    def ask(self, *request):
        """The reply as the server gave it."""
        return self._client.execute_command(*request)

    def fields(self, *request):
        """A reply in the form of INFO."""
        return dict(line.partition(":")[::2] for line in self.ask(*request).decode().splitlines())

    @property
    def is_primary(self):
        return self.alive and self.ask("ROLE")[0] == b"master"

    def _answers(self):
        assert self.alive, (self.folder / "server.log").read_text()
        try:
            return self.ask("PING")
        except redis.ConnectionError:
            return False

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
