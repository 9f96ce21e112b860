"""Looks things up in the list of features."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from fivefold import features
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Plain
from fivefold.engine.projections import Projection, eviction_checkpoint
from fivefold.engine.subscription import Log
from fivefold.features.changes import Project
from fivefold.features.declaration import History, Projected, Queue
from fivefold.store import keys
from fivefold.store.opening import Store


def histories(store: Store) -> dict[Partition, History]:
    return _histories(store.partitions)


def named_histories() -> dict[Partition, History]:
    """Without the numbered partitions."""
    return _histories(0)


def queues(store: Store) -> dict[Partition, Queue]:
    """In the order of their slots in the game service."""
    return {partition: one.queue for partition, one in histories(store).items() if one.queue}


def plain() -> dict[str, Plain[Any, Any]]:
    """By their partitions' names."""
    return {partition.name: one.plain for partition, one in named_histories().items() if one.plain}


def source_tags(store: Store) -> set[str]:
    """Returns the hash tags of the slots whose data cannot be made again."""
    kinds = [one.keys for one in features.declared()]
    tags = {keys.tag_of(key) for one in kinds for key in (*one.source, *one.saved_apart)}
    # A pattern such as `p*` stands for partitions.
    return {tag for tag in tags if "*" not in tag} | {one.tag for one in histories(store)}


def audited() -> dict[str, str]:
    """What an audit counts, each with the noun for one."""
    own = {name: noun for one in features.declared() for name, noun in one.audits.items()}
    return {name: one.noun for name, one in plain().items()} | own


def tables() -> dict[str, tuple[str, ...]]:
    """The archive's plain tables, with their primary keys."""
    found = (one.history.entries.tables for one in features.declared() if one.history)
    return {table: key for some in found for table, key in some.items()}


def projections() -> dict[str, Projection]:
    return {name: one.projection for name, one in _projected().items()}


def projected(projection: Projection) -> Projected:
    """A plugin's projection, `NAME/OWN`, is kept as `NAME` is."""
    return _projected()[projection.name.partition("/")[0]]


def logs_of(store: Store, projection: Projection) -> Mapping[Log, Project]:
    return projected(projection).follows(store)


def evictions_of(store: Store, projection: Projection) -> dict[Log, Log]:
    """For each archived log of its, the same log under the checkpoint of what has left Redis."""
    archived = {partition.log for partition in histories(store)} if projection.evicts else ()
    logs = (log for log in logs_of(store, projection) if log.stream in archived)
    return {log: replace(log, name=eviction_checkpoint(log.name)) for log in logs}


@cache
def _projected() -> dict[str, Projected]:
    return {one.projection.name: one for some in features.declared() for one in some.projections}


def _histories(count: int) -> dict[Partition, History]:
    found = (one.history for one in features.declared() if one.history)
    return {partition: history for history in found for partition in history.partitions(count)}
