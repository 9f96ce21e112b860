"""A site whose calls can fail, with the players and the checks that a scenario needs."""

import asyncio
import itertools
import random
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from argon2 import PasswordHasher, profiles

from fivefold.api.problems import Refusal
from fivefold.engine import consumer, job
from fivefold.features.moderation import roster
from fivefold.features.moderation.actions import Act
from fivefold.migrations import running as migrating
from fivefold.store import leases
from fivefold.store.archive import Archive, _archive
from fivefold.store.connection import Connection
from fivefold.store.errors import StoreError
from fivefold_gateway.accounts import passwords
from fivefold_ops.audit.run import Audit, Plan
from fivefold_ops.cli import root, runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings.boards import boards_of
from tests.faults import checks
from tests.faults.caller import LOST, Caller
from tests.faults.ledger import Command, Ledger
from tests.support import house_rules
from tests.support.mailbox import Mailbox
from tests.support.players import Visitor, events_of
from tests.support.receiver import Receiver
from tests.support.site import Site
from tests.sweep.calls import JOB, Calls, Line

RULES = "single"
ACT = Act("sweep", "command", "A test")

_SINGLE = f'id = "{RULES}"\nname = "Single"\n[boxes]\nany_dice = {{}}'
_PATIENCE = 40
_LINE = ContextVar("line", default=None)
_NAMES = itertools.count()


@contextmanager
def hurried():
    """Shortens the pauses after a failure, and names the job behind each call."""
    step = job.Running._step

    async def named_step(self):
        JOB.set(self.job.name)
        return await step(self)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job.Running, "_step", named_step)
        patch.setattr(Connection, "__init__", _watched(Connection.__init__, Line.watch_redis))
        patch.setattr(Archive, "__init__", _watched(Archive.__init__, Line.watch_archive))
        patch.setattr(consumer, "_RETRY_SECONDS", 0.002)
        patch.setattr(migrating, "_RETRY_SECONDS", 0.002)
        patch.setattr(migrating, "_LOCK_MS", 100)
        patch.setattr(_archive, "_PROBE_SECONDS", 0.002)
        patch.setattr(passwords, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield


def _watched(make, watch):
    """An operator's command opens its own stores."""

    def made(self, *args):
        make(self, *args)
        if line := _LINE.get():
            watch(line, self)

    return made


class FailingSite(Site):
    def __init__(self, folder, *flags, only=()):
        super().__init__(folder, "--log-level", "error", *flags, only=only)
        self.calls, self._restarts, self._changing = Calls(self._drop), set(), asyncio.Lock()

    def _service(self, name, store):
        self.calls.watch(name, store)
        return super()._service(name, store)

    def _drop(self, name):
        async def restart(dropped):
            async with self._changing:
                if self._tasks.get(name) is dropped:
                    await Site._stop(self, name)
                    await Site._start(self, name)

        if name in self._tasks:
            self._restarts.add(asyncio.create_task(restart(self._tasks[name])))

    async def _start(self, *names):
        async with self._changing:
            await super()._start(*names)

    async def _stop(self, *names):
        async with self._changing:
            await super()._stop(*names)

    async def _until_ready(self):
        """Players try again by themselves."""

    async def _settle(self):
        while True:
            while self._restarts:
                await self._restarts.pop()
            struck = len(self.calls.struck)
            try:
                await super()._settle()
            except AssertionError:
                # Jobs may keep failing for as long as faults come.
                if len(self.calls.struck) == struck and not self._restarts:
                    raise
            else:
                if not self._restarts and not await self._end_stale_leases():
                    return

    async def _end_stale_leases(self):
        """A dropped process's lease holds a share of the jobs until it runs out."""
        stale = [
            (lease, name)
            for runner in self._runners.values()
            for lease, names in runner._workers.items()
            for name in set(names) - {runner.name}
        ]
        for lease, name in stale:
            await leases.leave(self.opened, lease, name)
        return bool(stale)

    def operate(self, *words, store=None):
        """Runs an operator's command in this process, and again for as long as a fault ends it."""
        words = [*map(str, (*words, *(store or self.store))), "--json"]
        with pytest.MonkeyPatch.context() as patch:
            results = []
            patch.setattr(runner, "run", lambda work, **_: self.run(self.as_operator(work)))
            patch.setattr(output, "result", lambda value, *_: results.append(value))
            patch.setattr(output, "warning", lambda _: None)
            self.repeating(lambda: root.fivefold.main(words, standalone_mode=False))
        return msgspec.to_builtins(results[-1])

    def repeating(self, work):
        """Until it exits with 0. Only a fault may make it fail, and a late one the next try too."""
        is_due = False
        while True:
            before = len(self.calls.struck)
            try:
                if not (code := work()):
                    return
                raise CannotRun(f"It has exited with {code}.")
            except (CannotRun, StoreError, Refusal):
                ways = [way for _, way in self.calls.struck[before:]]
                if not (ways or is_due):
                    raise
                is_due = "late" in ways

    async def as_operator(self, work):
        self._log.take_over("operator")
        _LINE.set(Line(self.calls, "operator", drop=lambda: task.cancel()))
        task = asyncio.create_task(work)
        await asyncio.wait([task])
        if task.cancelled():
            raise CannotRun("Interrupted.")
        return task.result()

    def recover(self):
        self.calls.plan = None
        self.run(self.calls.land_late_calls())
        self.settle()

    def audit(self):
        async def report():
            return await Audit(self.opened, None, Plan(jobs=1, boards=boards_of(self._given))).run()

        return [f"audit: {one}" for one in self.run(report()).findings]


@contextmanager
def opened(folder, *flags):
    with ExitStack() as stack:
        enter, extra = stack.enter_context, flags[0] if len(flags) == 1 else None
        mailbox = enter(Mailbox()) if extra == "mail" else None
        flags = mailbox.flags if mailbox else () if extra else flags
        site = enter(FailingSite(folder, "--partitions", 1, "--archive-after", 0, *flags))
        site.visitor, site.mailbox = enter(Visitor(site.url)), mailbox
        site.receiver = enter(Receiver(site.store)) if extra == "webhook" else None
        site.token = site.run(roster.add(site.opened, ACT, "Sweep", "admin"))[1]
        house_rules.add(site, _SINGLE)
        yield site


class Rig(ExitStack):
    """One run of a scenario. Its calls fail only inside `failing`."""

    def __init__(self, site, plan, seed):
        super().__init__()
        self.site, self.ledger, self.chance = site, Ledger(), random.Random(seed)
        self._plan, self._callers, self._sessions = plan, {}, {}
        self._ended, self._threads = threading.Event(), []
        self.callback(self._ended.set)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sweep-")))
        site.calls.follow(None)

    @contextmanager
    def failing(self, only=None):
        """With `only`, the calls of no other service fail or count."""
        self.site.calls.follow(self._plan, only)
        try:
            yield
            self.site.settle()
        finally:
            self.site.recover()

    def ask(self, player, method, path, body=None, refusals=()):
        """Repeats a request under one key until it has a real answer."""
        token = self.site.token if "/admin/" in path else player and self._sessions[player]["token"]
        headers = {"Idempotency-Key": f"key-{next(_NAMES)}"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        give_up = time.monotonic() + _PATIENCE
        while time.monotonic() < give_up:
            with suppress(*LOST):
                reply = self.site.visitor.request(method, path, json=body, headers=headers)
                if reply.status_code <= 500:
                    found = reply.json() if reply.content else {}
                    assert reply.is_success or found["code"] in refusals, f"{path}: {reply.text}"
                    return found
            self.wait(0)
        raise AssertionError(f"no answer to {method} {path}")

    def read(self, path, player=None):
        return self.ask(player, "GET", path)

    def act(self, path, refusals=(), **body):
        return self.ask(None, "POST", f"/v1/admin/{path}", {"reason": "A test"} | body, refusals)

    def eventually(self, condition, what):
        give_up = time.monotonic() + _PATIENCE
        while not (value := condition()):
            assert time.monotonic() < give_up, f"never saw {what}"
            self.site.settle()
        return value

    def wait(self, _seconds):
        """The pause between a caller's tries. It says that the run has not been halted."""
        return self._ended.wait(0.005)

    def name(self):
        return f"Player {next(_NAMES)}x"

    def players(self, count, guests=False):
        def session():
            if guests:
                return self.ask(None, "POST", "/v1/guests")
            return self.ask(None, "POST", "/v1/admin/sessions", {"external_id": self.name()})

        return [self.seat(session()) for _ in range(count)]

    def seat(self, session):
        """Every second player moves over a WebSocket."""
        player, over_socket = session["player"]["id"], len(self._sessions) % 2
        caller = Caller([self.site.url], session, over_socket, self.ledger, self.chance, self)
        self._sessions[player], self._callers[player] = session, self.enter_context(closing(caller))
        return player

    def do(self, player, verb, game=None, **fields):
        """Sends a command until it is acknowledged. One that was refused for certain is dropped."""
        while True:
            if verb == "roll":
                fields = fields | {"entropy": f"{self.chance.getrandbits(64):016x}"}
            command = Command(player, verb, game and game["id"], fields, f"key-{next(_NAMES)}")
            if (outcome := self._callers[player].send(command)) != "unavailable":
                break
            self.ledger.refused.append(command)
        assert isinstance(outcome, dict), f"{command} was refused: {outcome}"
        command.reply = outcome
        if not game or game["id"] in self.ledger.acknowledged:
            self.ledger.acknowledged[outcome["id"]].append(command)
        return outcome

    def repeat(self, game, number):
        command = self.ledger.acknowledged[game["id"]][number]
        again = self._callers[command.player].send(command, may_give_up=False)
        assert again == command.reply, f"a repeated key got another reply, {again}: {command}"

    def duel(self, host, rival, **terms):
        sent = self.do(host, "challenge", rules=RULES, opponents=[rival], **terms)
        return self.do(rival, "accept", sent)

    def play_out(self, game):
        while turn := game["turn"]:
            self.do(turn["player"], "roll", game)
            game = self.do(turn["player"], "score", game, box="any_dice")
        return game

    def hand_over(self, game):
        """For a game that the server will add events to, which no ledger has."""
        commands = self.ledger.acknowledged.pop(game["id"])
        return commands[-1].reply["version"]

    def games_of(self, player):
        return self.read("/v1/me/games?limit=100", player)["items"]

    def subscribe(self, game):
        seen = self.ledger.watched[game["id"]]

        def follow():
            while not (seen and seen[-1]["type"] == "GameFinished") and not self.wait(0):
                last = {"Last-Event-ID": str(len(seen))}
                with (
                    suppress(*LOST),
                    Visitor(self.site.url) as visitor,
                    visitor.stream("GET", f"/v1/games/{game['id']}/stream", headers=last) as stream,
                ):
                    seen.extend(event for _, event in events_of(stream))

        self._threads.append(threading.Thread(target=follow, daemon=True))
        self._threads[-1].start()

    def findings(self, *, counted=False):
        """The harness's rules and the audit. With `counted`, the ledger has all that counts."""
        for thread in self._threads:
            thread.join(_PATIENCE)
        ledger, visitor = self.ledger, self.site.visitor
        logs = {game: visitor.events(game) for game in ledger.acknowledged}
        found = list(checks.log_findings(ledger, logs))
        found += [
            f"the subscriber of {game} saw {[event['version'] for event in seen]}"
            for game, seen in ledger.watched.items()
            if seen != logs[game]
        ]
        if counted:
            crowd = SimpleNamespace(ledger=ledger, sessions=list(self._sessions.values()))
            found += checks.projection_findings(visitor, crowd, logs, {RULES: 1})
        errors = [line for line in self.site.log() if "exception" in line]
        return found + [f"logged: {one}" for one in errors] + self.site.audit()
