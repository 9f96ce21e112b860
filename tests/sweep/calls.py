"""Stands between a service and its real stores, and fails the calls that a plan picks."""

import asyncio
import sys
from collections import Counter
from contextlib import aclosing, suppress
from contextvars import ContextVar
from pathlib import PurePath
from typing import NamedTuple

from fivefold.store.errors import StoreDown, StoreError

WAYS = ("before", "after", "late", "drop")
"""A call fails before or after its effect, has it after failing, or is its process's last."""
READ_WAYS = ("before", "drop")

JOB = ContextVar("job", default="")

_READS = {"GET", "HGET", "HMGET", "HGETALL", "HLEN", "HEXISTS", "HKEYS", "HVALS", "HSCAN", "SCAN"}
_READS |= {"EXISTS", "INFO", "TIME", "TYPE", "XRANGE", "XREVRANGE", "XREAD", "XLEN", "XINFO"}
_READS |= {"XPENDING", "ZRANGE", "ZCARD", "ZCOUNT", "ZSCORE", "ZMSCORE", "ZRANK", "ZLEXCOUNT"}
_READS |= {"ZSCAN", "SMEMBERS", "SISMEMBER", "SMISMEMBER", "SCARD", "LRANGE", "LLEN", "BITFIELD_RO"}
_PLUMBING = ("/store/connection/", "/store/archive/", "/store/reads.py", "/runtime/tasks.py")
_FRAMES = 3


class Place(NamedTuple):
    """Where calls are made. Counting them by place keeps a case the same when jobs interleave."""

    service: str
    job: str
    code: str
    writes: bool

    def __str__(self):
        return f"{self.service}:{self.job}:{self.code}:{'write' if self.writes else 'read'}"


class Calls:
    """`plan(place, number)` gives a way to fail, seconds by which to delay the call, or None."""

    def __init__(self, drop):
        self._drop, self._late = drop, []
        self.follow(None)

    def follow(self, plan, only=None):
        self.plan, self.only, self.made, self.struck = plan, only, Counter(), []

    def watch(self, service, store):
        """From now on, this store's calls pass through here."""
        line = Line(self, service)
        line.watch_redis(store.connection)
        line.watch_archive(store.archive)

    async def land_late_calls(self, service=None):
        due = [one for one in self._late if service in (None, one[0].code)]
        self._late = [one for one in self._late if one not in due]
        for _, send in due:
            with suppress(StoreError, OSError):
                await send()


class Line:
    """One process's calls. Once it is dropped, none of them reaches a store."""

    def __init__(self, calls, service, drop=None):
        self._calls, self._service, self._is_dropped = calls, service, False
        self._drop = drop or (lambda: calls._drop(service))

    def watch_redis(self, redis):
        read, run = redis.read, redis.run

        def reading(key, requests, **options):
            writes = any(request[0] not in _READS for request in requests)
            return self.call(lambda: read(key, requests, **options), writes, _harmless)

        def running(script, *args, **options):
            return self.call(lambda: run(script, *args, **options), script.writes, _lost)

        redis.read, redis.run = reading, running

    def watch_archive(self, archive):
        opened = archive._open

        async def on_its_own(steps):
            # The caller closes a connection that has failed.
            if other := await opened(False):
                async with aclosing(other):
                    await other.transact(steps)

        async def opening(*args, **options):
            if connection := await opened(*args, **options):
                fetch, transact = connection.fetch, connection.transact
                connection.fetch = lambda *args: self.call(lambda: fetch(*args), False, _broken)
                connection.transact = lambda steps: self.call(
                    lambda: transact(steps), True, _broken, lambda: on_its_own(steps)
                )
            return connection

        archive._open = opening
        archive._reader.close()

    async def call(self, send, writes, error, send_late=None):
        calls = self._calls
        if not (self._is_dropped or (calls.plan and calls.only in (None, self._service))):
            return await send()
        place = Place(self._service, JOB.get(), _code(), writes)
        # A lease that outlived its process would only make the run wait.
        if self._is_dropped and "leases.leave" not in place.code:
            raise error(False)
        calls.made[place] += 1
        way = calls.plan and calls.plan(place, calls.made[place])
        if way not in WAYS:
            if way:
                await asyncio.sleep(way)
            reply = await send()
            if writes and calls._late:
                # A late call does most harm just after its own retry.
                await calls.land_late_calls(place.code)
            return reply
        calls.struck.append((place, way))
        if way == "after":
            with suppress(StoreError):
                await send()
        elif way == "late":
            calls._late.append((place, send_late or send))
        elif way == "drop":
            self._is_dropped = True
            self._drop()
        raise error(way in ("after", "late"))


def _code():
    """The innermost functions of the product that are making a call."""
    frame, names = sys._getframe(2), []
    while frame and len(names) < _FRAMES:
        path = frame.f_code.co_filename
        if "/fivefold" in path and not any(part in path for part in _PLUMBING):
            names.append(f"{PurePath(path).stem}.{frame.f_code.co_name}")
        frame = frame.f_back
    return "/".join(reversed(names))


def _lost(maybe_applied):
    return StoreDown("The sweep has failed this call.", maybe_applied=maybe_applied)


def _harmless(_maybe_applied):
    return _lost(False)


def _broken(_maybe_applied):
    return OSError("The sweep has failed this call.")
