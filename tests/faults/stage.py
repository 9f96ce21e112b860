"""The processes under test: `fivefold up`, and one more of each service beside it."""

from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import redis

from fivefold.features.games import keys as game_keys
from fivefold.store import keys
from fivefold_ops.embedded.folder import Folder
from tests.faults import mutants, traps
from tests.faults.clock_faults import StoreClock
from tests.support import namespace, redis_server
from tests.support.groups import GROUPS, Endpoint
from tests.support.postgres import Postgres
from tests.support.processes import COMMAND, Service, is_ready
from tests.support.relay import Relay
from tests.support.tables import share_tables
from tests.support.waiting import until

SERVICES = ("gateway", "game", "ranking")
PARTITIONS = 4
REPLICATED = GROUPS | {"endpoint": Endpoint}

_HOMES = game_keys.PARTITIONS[:PARTITIONS]


class Stage:
    """`store` is `embedded`, or one of `REPLICATED`.

    With an `archive`, `sqlite` or `postgresql`, games move to it at once, and with `sleeps` open
    ones do too. `without` is a mutant.
    """

    def __init__(
        self, folder, store, archive=None, without=None, *, steps_clock=False, sleeps=False
    ):
        self.copy, self.archive = folder / "copy", archive
        self.env = without and mutants.mutate(without, self.copy)
        self.group = REPLICATED[store](folder / store) if store in REPLICATED else None
        self.clock = StoreClock(folder) if steps_clock else None
        for node in self.group.servers if self.clock else ():
            node.env = self.clock.env
        self.embedded = Folder(folder / "data")
        self._folder, self._is_mutant = folder, bool(without)
        self._sleeps = sleeps

    def __enter__(self):
        with ExitStack() as stack:
            data, logs = share_tables(self.embedded.root), self._folder / "logs"
            self.store = ["--data", data]
            if self.group:
                self.store += ["--redis-url", stack.enter_context(self.group).url]
            if self.archive == "postgresql":
                self.postgres = stack.enter_context(Postgres())
                self.store += ["--archive-url", self.postgres.url()]
            elif self.archive:
                self.store += ["--archive-url", self.embedded.archive_url]
            if self.archive:
                self.env = traps.lay(self.copy) | {"FIVEFOLD_ARCHIVE_AFTER": "0"}
                self.env |= {"FIVEFOLD_SLEEP_AFTER": "0"} if self._sleeps else {}
            shape = ("--partitions", PARTITIONS, "--delivery", "off" if self._is_mutant else "on")
            self.up = Service(logs, "up", *self.store, *shape, env=self.env)
            stack.push(self.up)
            self.up.start()
            # By URL, so that these wait for the store if they start while it is down.
            beside = self.store if self.group else [*self.store, "--redis-url", self.embedded.url()]
            self.extras = {
                name: Service(
                    logs, name, *beside, env=self.env, command=namespace.apart(COMMAND, group)
                )
                for group, name in enumerate(SERVICES, 1001)
            }
            for extra in self.extras.values():
                stack.push(extra)
                extra.start(wait=False)
            self.gateways = [self.up.url, self.extras["gateway"].started().url]
            self.relays = [stack.enter_context(Relay(urlsplit(url).port)) for url in self.gateways]
            self.urls = [f"http://127.0.0.1:{relay.port}" for relay in self.relays]
            self.heal()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.__exit__(*error)

    def heal(self):
        """Waits until both of each service are at work."""
        until(self._is_whole, 120, "every service to be back")

    def both_ready(self):
        until(lambda: all(map(is_ready, self.gateways)), 120, "both gateways to be ready")

    def process(self, name, under_up):
        if under_up:
            return until(lambda: self.up.children().get(name), 60, f"`up` to start {name}")
        return psutil.Process(self.extras[name].process.pid)

    def ask(self, key, *request):
        """A command to the primary that holds the key."""
        if self.group:
            return self.group.primary_of(key).ask(*request)
        with redis_server.connect(self.embedded.url(), protocol=2) as client:
            client.response_callbacks.clear()
            return client.execute_command(*request)

    def leases(self, service):
        """The process ids of the workers that hold a lease."""
        key = keys.leases(service)
        return {int(name.split(b"-")[-2]) for name in self.ask(key, "ZRANGE", key, 0, -1)}

    def archived(self):
        """How many entries have left each partition's log."""
        return [int(self.ask(one.log, "HGET", one.archived, "log") or 0) for one in _HOMES]

    def slept(self):
        """Grows with each step that puts games to sleep."""
        return sum(int(self.ask(one.log, "HGET", one.archived, "slept") or 0) for one in _HOMES)

    def logged(self):
        return sum(self.archived()) + sum(self.ask(one.log, "XLEN", one.log) for one in _HOMES)

    def _is_whole(self):
        for service in (self.up, *self.extras.values()):
            assert service.process.poll() is None, f"ended by itself: {service.log_text()[-2000:]}"
        with suppress(redis.RedisError):
            return all(
                self.leases(name)
                == {self.process(name, under_up).pid for under_up in (True, False)}
                for name in ("game", "ranking")
            ) and all(map(is_ready, self.gateways))
        return False
