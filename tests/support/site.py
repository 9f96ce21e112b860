"""A whole site in this process, on a real Redis and a real archive.

Its services share one event loop in a thread, so players, sockets and browsers use its port.
"""

import asyncio
import threading
import time
from collections import Counter
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager

import httpx
import uvloop

from fivefold.features.games import keys as game_keys
from fivefold.features.games import uptime
from fivefold.features.players import accounts
from fivefold.migrations.running import migrate
from fivefold.runtime.tasks import all_of, alongside, stop
from fivefold.store.opening import open_store
from fivefold_bot import service as bot
from fivefold_delivery import service as delivery
from fivefold_game import service as game
from fivefold_gateway import service as gateway
from fivefold_ops.cli.serve import up
from fivefold_ops.embedded.server import EmbeddedStore
from fivefold_ops.launcher import bots, services
from fivefold_ops.settings.boards import boards_of
from fivefold_ops.settings.store_options import store_settings
from fivefold_ranking import service as ranking
from tests.support import redis_server
from tests.support.clock import MovableClock, Time
from tests.support.logs import Log
from tests.support.processes import fivefold, fivefold_json
from tests.support.tables import share_tables

_DEFAULTS = ("--rate-limits", "off", "--captcha", "off", "--bots", "off")
_SERVICES = ("game", "ranking", "delivery", "gateway", "bot")
_PATIENCE_SECONDS = 90
_MOST_FAILURES = 20


class Site:
    """`flags` are those of `fivefold up`. Limits, the captcha and the bots start off.

    It runs the services that `up` would, or `only` some.
    `store` are the flags that name its store, and `opened` is that store, for use with `run`.
    """

    def __init__(self, folder, *flags, only=()):
        self.time = Time()
        own = ("--data", folder / "data", "--redis-server", redis_server.program())
        words = map(str, (*own, "--port", redis_server.free_port(), *_DEFAULTS, *flags))
        self._given = up.make_context("up", list(words)).params
        self.data, self.port = share_tables(self._given["data"]), self._given["port"]
        self.store = ["--data", self.data]
        for name in ("redis_url", "archive_url"):
            if self._given[name]:
                self.store += [f"--{name.replace('_', '-')}", self._given[name]]
        wanted = {"delivery": self._given["delivery"], "bot": self._given["bots"]}
        self._services = only or [name for name in _SERVICES if wanted.get(name, True)]
        self._log = Log(self._given["log_level"])
        self.log, self.log_text = self._log.lines, self._log.text
        self._tasks, self._runners, self._held = {}, {}, []

    def run(self, coroutine):
        """Runs it in the site's loop, and gives its result."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def settle(self):
        """Steps every job until none makes progress. Fails if one keeps failing."""
        self.run(self._settle())

    def advance(self, *, outage=False, **span):
        """Lets `days`, `seconds` or the like pass, and settles.

        The site has been up all that time, unless it is to be an `outage`.
        """
        with self.time.stopped():
            if outage:
                self.time.move(**span)
            else:
                # A game worker remembers the last sign of life, and would count the gap.
                with self.without("game"):
                    self.run(self._move_signs_of_life(self.time.move(**span)))
        self.settle()

    @contextmanager
    def holding(self, *jobs):
        """The jobs of these names do not run meanwhile, and `settle` does not wait for them."""
        self.settle()
        known = {name for runner in self._runners.values() for name, _ in runner.running}
        assert known - {"commands"} >= set(jobs), f"{jobs} are not all among {sorted(known)}"
        self._held.append(jobs)
        try:
            self.run(self._take_shares())
            yield
        finally:
            self._held.remove(jobs)
            self.run(self._take_shares())

    @contextmanager
    def without(self, *names):
        """These services are stopped meanwhile, and then start afresh."""
        self.run(self._stop(*names))
        try:
            yield
        finally:
            self.run(self._start(*names))

    def command(self, *args, **details):
        """An operator's command, on the site's store and at its time. Gives the ended process."""
        return fivefold(*args, *self.store, ahead=self.time.ahead(), **details)

    def json(self, *args, **details):
        """What a `command` prints with `--json`. It must exit with `exits`, or else with 0."""
        return fivefold_json(*args, *self.store, ahead=self.time.ahead(), **details)

    def start(self):
        self._loop, self._stack = uvloop.new_event_loop(), AsyncExitStack()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self.run(self._open())
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        """The store stops too. `start` goes on from its files, on the same port."""
        if self._loop.is_closed():
            return
        try:
            self.run(self._close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    async def _open(self):
        given, enter = self._given, self._stack.enter_async_context
        self._log.take_over("up")
        self._listener = self._stack.enter_context(services.listen(given))
        self.url = services.url_of(self._listener)
        embedded = EmbeddedStore(given["data"], given["redis_server"], given["max_memory"])
        self.redis_url = given["redis_url"] or await enter(embedded.supervised())
        self.opened = await enter(self._store())
        await migrate(self.opened)
        await bots.show(self.opened, given["bots"])
        await self._start(*self._services)

    async def _close(self):
        async with aclosing(self._stack):
            for name in reversed(_SERVICES):
                await self._stop(*{name} & self._tasks.keys())
        await stop(*asyncio.all_tasks() - {asyncio.current_task()})

    @asynccontextmanager
    async def _store(self):
        settings = store_settings(self._given, self.redis_url)
        async with open_store(settings, wait=15, serving=True, allow_older=True) as store:
            store.clock = MovableClock(store.connection, self.time)
            await store.clock.set()
            yield store

    def _service(self, name, store):
        given = self._given | {"public_url": self._given["public_url"] or self.url}
        match name:
            case "game":
                return game.running(store)
            case "ranking":
                return ranking.running(
                    store, given["archive_after"], given["sleep_after"], boards_of(given)
                )
            case "delivery":
                return delivery.running(store, services.postman(given), given["remind_after"])
            case "gateway":
                settings = services.gateway_settings(given, self.url)
                return alongside(gateway.serve(store, settings, self._listener.dup()))
            case "bot":

                def sign_in(one):
                    return accounts.sign_in_bot(store, one.id, one.name)

                return alongside(bot.serve(self.url, self.data / "tables", sign_in))

    async def _serve(self, name, started):
        self._log.take_over(name)
        async with self._store() as store, self._service(name, store) as runner:
            if runner:
                self._runners[name] = runner
                runner.declared = self._without_held(runner.declared)
                await runner.beat()
            started.set_result(None)
            await asyncio.Event().wait()

    def _without_held(self, declared):
        async def rest():
            jobs = await declared()
            return [job for job in jobs if not any(job.name in held for held in self._held)]

        return rest

    async def _take_shares(self):
        await all_of(runner.beat() for runner in self._runners.values())

    async def _start(self, *names):
        for name in names:
            started = self._loop.create_future()
            task = self._tasks[name] = asyncio.create_task(self._serve(name, started))
            await asyncio.wait([started, task], return_when=asyncio.FIRST_COMPLETED)
            self._raise_crashes()
        if {"game", "gateway"} & set(names) and self._tasks.keys() >= {"game", "gateway"}:
            await self._until_ready()

    async def _stop(self, *names):
        tasks = [self._tasks.pop(name) for name in names]
        for name in names:
            self._runners.pop(name, None)
        await stop(*tasks)
        for task in tasks:
            if not task.cancelled():
                task.result()

    async def _until_ready(self):
        async with (
            asyncio.timeout(_PATIENCE_SECONDS),
            httpx.AsyncClient(trust_env=False, verify=False, timeout=None) as http,
        ):
            while not (await http.get(f"{self.url}/readyz")).is_success:
                self._raise_crashes()
                await asyncio.sleep(0.01)

    def _raise_crashes(self):
        for task in self._tasks.values():
            if task.done():
                task.result()

    async def _settle(self):
        give_up, failures = time.monotonic() + _PATIENCE_SECONDS, Counter()
        while True:
            self._raise_crashes()
            # The gateway makes a mail's first try itself, after its reply.
            if mails := [task for task in asyncio.all_tasks() if task.get_name() == "mail"]:
                await asyncio.wait(mails)
            runners = list(self._runners.values())
            steps = {one: one.busy_steps for one in _jobs_of(runners)}
            was_busy = any(await all_of(runner.catch_up() for runner in runners))
            failing = (one for one in _jobs_of(runners) if one.failure)
            failures = Counter({one: failures[one] + 1 for one in failing})
            reasons = {one.job.name: one.failure for one in failures}
            assert max(failures.values(), default=0) < _MOST_FAILURES, f"jobs fail: {reasons}"
            if not was_busy and not failures:
                return
            busy = {one.job.name for one, before in steps.items() if one.busy_steps != before}
            assert time.monotonic() < give_up, f"these jobs never come to rest: {sorted(busy)}"

    async def _move_signs_of_life(self, by_ms):
        ask = self.opened.connection.one
        for home in game_keys.PARTITIONS[: self.opened.partitions]:
            if await ask(home.uptime, "HEXISTS", home.uptime, uptime.SEEN):
                await ask(home.uptime, "HINCRBY", home.uptime, uptime.SEEN, by_ms)


def _jobs_of(runners):
    return [one for runner in runners for one in runner.running.values()]
