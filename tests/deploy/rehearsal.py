"""Runs the compose file's services as local processes, with no Docker engine.

Commands, variables and health checks are the file's own. Only addresses, ports and folders are
replaced, and a small name server stands in for Docker's.
"""

import json
import os
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack

from tests.deploy.files import DEPLOY, SERVICES, compose, in_image, listening_port, output_of
from tests.support import redis_server
from tests.support.postgres import Postgres
from tests.support.processes import COMMAND
from tests.support.redis_server import free_port
from tests.support.tools import tool
from tests.support.waiting import until

POOL = ("127.0.0.128", "127.0.0.129")


class Container:
    def __init__(self, folder, command, variables, check):
        folder.mkdir(parents=True, exist_ok=True)
        self._command, self._check, self._folder = command, check, folder
        self._env = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder)} | variables

    def start(self):
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)
        return self

    def stop(self):
        """Its exit code."""
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def passes_check(self):
        return subprocess.run(self._check, env=self._env, capture_output=True).returncode == 0

    def is_healthy(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        return self.passes_check()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class Store(Container):
    def __init__(self, folder, args, variables, check):
        self.port, server = free_port(), redis_server.program()
        args = [str(folder) if word == "/data" else word for word in args]
        command = [server, *args, "--bind", "127.0.0.1", "--port", str(self.port)]
        assert "-p 6379" in check[-1]
        super().__init__(
            folder, command, variables, [word.replace("6379", str(self.port)) for word in check]
        )
        (folder / "redis-cli").symlink_to(server.with_name(server.name.replace("server", "cli")))


class Archive(Postgres):
    """Runs the file's own script, as a user that PostgreSQL accepts."""

    def __init__(self, command, variables, check):
        super().__init__()
        self.variables = variables | {
            "PATH": f"{self._programs}:{os.defpath}",
            "PGDATA": variables["PGDATA"].replace("/var/lib/postgresql", str(self._folder)),
            "PGPORT": str(self.port),
        }
        *shell, script = command
        assert "-h '*'" in script
        script = script.replace("/tmp", str(self._folder)).replace("-h '*'", "-h 127.0.0.1")
        self._script, self._check = [*shell, script], check

    @classmethod
    def of_compose(cls, described):
        # `docker-compose config` leaves each dollar doubled.
        command = [word.replace("$$", "$") for word in described["command"]]
        check = described["healthcheck"]["test"][1:]
        return cls([*described["entrypoint"], *command], described["environment"], check)

    def start(self):
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self._script, env=self.variables, stdout=log, stderr=log, cwd="/", **self._user
            )
        return self

    def stop(self):
        super().stop()
        return self.process.returncode

    def passes_check(self, **variables):
        env = self.variables | variables
        return subprocess.run(self._check, env=env, capture_output=True).returncode == 0

    def is_healthy(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        return self.passes_check()

    def __enter__(self):
        return self.start()


class Service(Container):
    def __init__(self, folder, described, host, port, elsewhere):
        def here(text):
            for name, address in elsewhere.items():
                text = text.replace(name, address)
            return str(port) if text == own_port else mounts.get(text, text)

        mounts = {
            one["target"]: one["source"] for one in described["volumes"] if one["type"] == "bind"
        }
        own_port = str(listening_port(described["command"], described["environment"]))
        variables = {
            name: here(value).replace("0.0.0.0", host)
            for name, value in in_image(described["environment"]).items()
            if name != "PATH"
        }
        variables |= {"FIVEFOLD_DATA": str(folder.with_name("data")), "FIVEFOLD_PORT": str(port)}
        kind, program, url = described["healthcheck"]["test"]
        origin = f"http://127.0.0.1:{own_port}"
        assert (kind, program, url.startswith(origin)) == ("CMD", "probe", True)
        self.host, self.port, self.url = host, port, f"http://{host}:{port}"
        check = [sys.executable, "-S", DEPLOY / "probe.py", url.replace(origin, self.url)]
        super().__init__(folder, [*COMMAND, *map(here, described["command"])], variables, check)

    def is_healthy(self):
        # Connecting first spares a Python for each look at a service that is still starting.
        assert self.process.poll() is None, (self._folder / "log").read_text()
        with socket.socket() as look:
            return look.connect_ex((self.host, self.port)) == 0 and self.passes_check()


class Proxy(Container):
    def __init__(self, folder, described, pool_port, names):
        folder.mkdir()
        adapted = output_of(
            "caddy", "adapt", "--config", DEPLOY / "Caddyfile", env=described["environment"]
        )
        port, check_port = free_port(), free_port()
        places = {":80": f"127.0.0.1:{port}", "127.0.0.1:2020": f"127.0.0.1:{check_port}"}

        def move(part):
            if "listen" in part:
                part["listen"] = [places[place] for place in part["listen"]]
            if source := part.get("dynamic_upstreams"):
                source["port"] = {"8000": str(pool_port)}[source["port"]]
                source["resolver"] = {"addresses": [f"udp/127.0.0.1:{names.server_address[1]}"]}
                part["transport"]["local_address"] = described["networks"]["edge"]["ipv4_address"]
            return part

        config = folder / "caddy.json"
        config.write_text(json.dumps(json.loads(adapted, object_hook=move)))
        *check, url = described["healthcheck"]["test"][1:]
        check.append(f"http://{places[url.removeprefix('http://')]}")
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(folder, [tool("caddy"), "run", "--config", config], {}, check)


class _Names(socketserver.BaseRequestHandler):
    """Answers that gateway-pool is at `POOL`, and that any other name does not exist."""

    def handle(self):
        query, channel = self.request
        question = query[12 : query.index(0, 12) + 5]
        found = POOL if question.startswith(b"\x0cgateway-pool\0") else ()
        head = query[:2] + struct.pack("!5H", 0x8180 if found else 0x8183, 1, len(found), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
        answers = b"".join(record + socket.inet_aton(host) for host in found)
        channel.sendto(head + question + answers, self.client_address)


class Rehearsal(ExitStack):
    """The default services, and the scaled profile's proxy with two gateways."""

    def __init__(self, folder, **variables):
        super().__init__()
        described = compose(EDGE_NET="127.0.0", **variables)["services"]
        store = described["store"]
        check = ["sh", "-c", store["healthcheck"]["test"][1]]
        self.store = Store(folder / "store", store["command"], store["environment"], check)
        self.archive = Archive.of_compose(described["archive"])
        ports = {name: free_port() for name in (*SERVICES, "gateway-pool")}
        elsewhere = {
            "store:6379": f"127.0.0.1:{self.store.port}",
            "archive:5432": f"127.0.0.1:{self.archive.port}",
            "gateway:8000": f"127.0.0.1:{ports['gateway']}",
        }

        def service(name, host):
            return Service(folder / f"{name}-{host}", described[name], host, ports[name], elsewhere)

        self.services = {name: service(name, "127.0.0.1") for name in SERVICES}
        self.pool = [service("gateway-pool", host) for host in POOL]
        names = self.enter_context(socketserver.UDPServer(("127.0.0.1", 0), _Names))
        threading.Thread(target=names.serve_forever, args=[0.05], daemon=True).start()
        self.callback(names.shutdown)
        self.proxy = Proxy(folder / "proxy", described["proxy"], ports["gateway-pool"], names)

    def up(self):
        """The archive comes last, since no service may wait for it."""
        *others, bot = self.services.values()
        for stage in ([self.store], [*others, *self.pool], [bot, self.proxy, self.archive]):
            for container in stage:
                self.enter_context(container)
            for container in stage:
                until(container.is_healthy, 90)
        return self
