"""What a feature declares, so that the services and the operators' commands need not know it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from fivefold.engine.aggregate import Aggregate
from fivefold.engine.archiver import Archivable
from fivefold.engine.commit import Writes
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Plain
from fivefold.engine.projections import Projection
from fivefold.engine.sender import Sender
from fivefold.engine.subscription import Log
from fivefold.features.changes import Project
from fivefold.features.findings import Faults
from fivefold.store.connection import Connection
from fivefold.store.opening import Store

Check = Callable[[Store, str, list[Any], int], AsyncIterator[tuple[str, str]]]
"""Takes an id, its events and the number of their last log entry. Yields (expected, found)."""


class Open(NamedTuple):
    """The count that `status` and a gauge show for each partition."""

    noun: str
    gauge: str
    help: str
    read: Callable[[Store, Any], Awaitable[int]]


class Queue(NamedTuple):
    """The commands of a history, which a game worker decides."""

    aggregate: Callable[[Store, Any], Aggregate[Any, Any]]
    """Makes the aggregate of one partition."""
    commands: Any
    cached: int
    """How many aggregates the workers keep in memory, over all of its partitions."""
    open: Open


class History(NamedTuple):
    """Partitions that each have a log. Their tags are one letter, or `p` and a number."""

    partitions: Callable[[int], Sequence[Partition]]
    """Takes the store's number of partitions."""
    entries: Archivable[Any]
    queue: Queue | None = None
    reactions: Mapping[str, Callable[[Sender, Any], Awaitable[object]]] = {}
    """The reactions by name. Each is called with every log entry, at least once."""
    plain: Plain[Any, Any] | None = None
    """With this, a restore and an audit work out its streams and derived keys from the log."""
    check: Check | None = None
    """What else an audit asks of each plain aggregate."""
    restore: Callable[[Store, list[Any]], Awaitable[Writes]] | None = None
    """If it is not plain: the derived keys that follow from a page of its log."""
    read_after_games: bool = False
    """A backup reads most logs before the games, so that it has every game that they refer to.

    One whose entries use something up to start a game is read after them. Otherwise a restore
    would let that be used again.
    """

    def log_of(self, partition: Partition) -> Log:
        return Log(partition.name, partition.log, self.entries.decode)


class Projected(NamedTuple):
    """A projection, which the ranking service keeps up with the logs that it follows."""

    projection: Projection
    follows: Callable[[Store], Mapping[Log, Project]]
    evict: Project | None = None
    """Takes out the rows of entries that have been archived."""
    is_watched: bool = False
    """Dashboards wait for it, so it writes without a pause, and its delay is measured."""
    check: str = "profile"
    """The name under which an audit reports its faults."""


class Keys(NamedTuple):
    """Its keys besides those of its partitions and projections. `*` stands for any text."""

    source: Sequence[str] = ()
    """Hashes and strings, named in full, which a backup copies after the logs."""
    saved_apart: Sequence[str] = ()
    """Source keys that have backup code of their own, since each is read with something else."""
    derived: Sequence[str] = ()
    """A restore makes them again. Those of a plain aggregate are also audited."""
    temporary: Sequence[str] = ()


class Position(NamedTuple):
    """How far something has followed its logs."""

    name: str
    generation: str | None
    checkpoints: Mapping[Log, int]
    stopped: str = ""


class Gauge(NamedTuple):
    name: str
    help: str
    values: Mapping[str, float]
    """By the value of its label, or under "" if it has none."""
    label: str = ""


class Figures(NamedTuple):
    """What a feature adds to `status`."""

    fields: Mapping[str, object] = {}
    gauges: Sequence[Gauge] = ()
    warnings: Sequence[str] = ()
    positions: Sequence[Position] = ()


class Feature(NamedTuple):
    name: str
    history: History | None = None
    keys: Keys = Keys()
    projections: Sequence[Projected] = ()
    game_jobs: Callable[[Store, Feed, Sender], Iterable[Job]] = lambda *_: ()
    ranking_jobs: Callable[[Store], Iterable[Job]] = lambda _: ()
    readers: Mapping[str, Callable[[Store], Awaitable[Mapping[Log, int]]]] = {}
    """Its jobs that keep checkpoints of their own. The archiver waits for those that keep up."""
    figures: Callable[[Store], Awaitable[Figures]] | None = None
    audit: Callable[[Store], Awaitable[Faults]] | None = None
    audits: Mapping[str, str] = {}
    """What `audit` counts in `Faults.checked`, each with the noun for one."""
    export: Mapping[str, Callable[[Store, str], Awaitable[object] | AsyncIterator[object]]] = {}
    """The sections of a player's export. One that yields its items becomes a list."""
    erase: Callable[[Connection, str], Awaitable[int]] | None = None
    """Deletes what it holds of an erased player, and says how many things. It is repeated."""
