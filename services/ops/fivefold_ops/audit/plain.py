"""Holds plain aggregates against their log: their streams, their rules and their derived keys."""

from collections import defaultdict
from contextlib import closing, suppress
from sqlite3 import Connection
from typing import Any

from fivefold import features
from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.commit import Derived
from fivefold.features.declaration import Feature
from fivefold.features.findings import Faults, checked_pages, scratch_database
from fivefold.features.games.check import Finding
from fivefold.store import reads, replies
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

_KEYS_PER_READ = 100
_REPEATS = "SELECT id, count(*) FROM logged GROUP BY id, version HAVING count(*) > 1"


async def check_feature(store: Store, name: str, only: str = "") -> Faults:
    """Runs all of a feature's own checks, or those of `only` one of its aggregates."""
    [feature] = [one for one in features.declared() if one.name == name]
    faults = await feature.audit(store) if feature.audit else Faults()
    if feature.history and feature.history.plain:
        with closing(scratch_database("CREATE TABLE logged (id, version)")) as scratch:
            faults.merge(await _Replay(store, feature, scratch, only).run())
    return faults


class _Replay:
    def __init__(self, store: Store, feature: Feature, scratch: Connection, only: str) -> None:
        assert feature.history
        assert feature.history.plain
        self._store, self._feature, self._scratch, self._only = store, feature, scratch, only
        self._history, self._plain = feature.history, feature.history.plain
        self._log = self._plain.partition.log
        self._faults = Faults(checked={self._plain.partition.name: 0})
        self._position = 0
        self._open = defaultdict[str, list[Any]](list)
        self._derived: dict[str, Derived] = {}
        self._expected = defaultdict[str, dict[str, bytes | int]](dict)

    async def run(self) -> Faults:
        [last] = await reads.read_atomically(self._store, [(reads.LAST_ID, self._log)])
        await self._take_in(last)
        if not self._only:
            await self._check_keys()
        await self._check({name: (self._position, events) for name, events in self._open.items()})
        for name, times in self._scratch.execute(_REPEATS):
            self._report(name, "each event once in the log", f"one {times} times")
        return self._faults

    async def _take_in(self, last: bytes | Exception) -> None:
        """Follows the log up to an entry, and checks the aggregates that end on the way."""
        if isinstance(last, Exception):
            raise Damaged(f"{self._log} has the wrong type. Restore a backup.")
        end, kind, touched = streams.number_of(last), self._history.entries, set()
        async for page in checked_pages(
            self._store, self._log, end, kind.decode, self._plain.noun, self._faults, self._position
        ):
            ended = {}
            for number, entry in page.items():
                name, version, event = self._plain.logged(entry)
                if self._only in ("", name):
                    self._scratch.execute("INSERT INTO logged VALUES (?, ?)", (name, version))
                    self._open[name].append(event)
                    touched.add(name)
                    if kind.ends(entry):
                        ended[name] = number, self._open.pop(name)
                        touched.remove(name)
                        self._expect(name, {})
            await self._check(ended, have_ended=True)
        self._position = end
        for name in touched:
            # The check of its events reports one that makes no sense.
            with suppress(LookupError, AssertionError, AttributeError, ValueError):
                self._expect(name, self._plain.keys_of(self._plain.fold(name, self._open[name])))

    def _expect(self, name: str, derived: Derived) -> None:
        for key, field in self._derived.pop(name, {}):
            self._expected[key].pop(field, None)
        for (key, field), value in derived.items():
            self._expected[key][field] = value
        if derived:
            self._derived[name] = derived

    async def _check(
        self, logged: dict[str, tuple[int, list[Any]]], *, have_ended: bool = False
    ) -> None:
        store, plain, check = self._store, self._plain, self._history.check
        self._faults.checked[plain.partition.name] += len(logged)
        for some in batched(logged, _KEYS_PER_READ):
            for name, entries in (
                await streams.read_aggregates(store, plain.partition, some)
            ).items():
                number, events = logged[name]
                try:
                    stored = streams.decoded("It", entries, plain.decode_event)
                except Damaged as damage:
                    self._report(name, "its events", str(damage))
                    continue
                if (stored if have_ended else stored[: len(events)]) != events:
                    self._report(name, "the same events in its stream as in the log", "others")
                if check:
                    async for expected, found in check(store, name, events, number):
                        self._report(name, expected, found)

    async def _check_keys(self) -> None:
        """Each read takes the log's end with it, and is compared with the log up to there."""
        store, keys = self._store, set(self._expected)
        for pattern in self._feature.keys.derived:
            keys |= {key async for some in reads.walk_keys(store, pattern) for key in some}
        for some in batched(sorted(keys), _KEYS_PER_READ):
            # One of each pair fails, since a key is either a hash or a sorted set.
            last, *answers = await reads.read_atomically(
                store,
                [
                    (reads.LAST_ID, self._log),
                    *(("HGETALL", key) for key in some),
                    *(("ZRANGE", key, 0, -1, "WITHSCORES") for key in some),
                ],
            )
            await self._take_in(last)
            for key, fields, members in zip(some, answers, answers[len(some) :], strict=False):
                found: dict[str, object] = {}
                if isinstance(fields, list):
                    found |= {replies.text(one): value for one, value in fields_in(fields).items()}
                elif isinstance(members, list):
                    found |= {
                        replies.text(one): float(at) for one, at in fields_in(members).items()
                    }
                for name in sorted(found.keys() | self._expected[key].keys()):
                    if found.get(name) != self._expected[key].get(name):
                        self._report(
                            name,
                            f"in {key} what the log gives",
                            "another" if name in found else "nothing",
                        )

    def _report(self, name: str, expected: str, found: str) -> None:
        self._faults.add([Finding(None, None, self._plain.noun, f"for {name} {expected}", found)])
