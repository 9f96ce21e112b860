"""How the store and its workers are doing, for `fivefold status` and for metrics."""

from msgspec import Struct

from fivefold import archiving, catalogue
from fivefold.api.deliveries import Receiver
from fivefold.engine import (
    archiver,
    dead_letters,
    projections,
    queue,
    reaction,
    reports,
    schedule,
    streams,
)
from fivefold.engine.partition import Partition
from fivefold.engine.subscription import Log, stop_reasons
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS
from fivefold.features.deliveries import health, outbox, webhooks
from fivefold.features.games import keys as game_keys
from fivefold.features.invitations import history as invitations
from fivefold.features.moderation import record
from fivefold.features.pools import history as pools
from fivefold.features.ratings import history as ratings
from fivefold.features.tournaments import history as tournaments
from fivefold.runtime.tasks import all_of
from fivefold.store import leases, reads
from fivefold.store.archive import ArchiveDown, shown_archive
from fivefold.store.opening import Store
from fivefold.store.server import Durability, Server, replica_warnings, servers

_OVERDUE_SECONDS = 5


class PartitionStatus(Struct):
    partition: int
    game_worker: str | None
    ranking_worker: str | None
    queue_depth: int
    log_length: int
    lag: int
    """Log entries that some projection of this log has not taken in, plugins' boards apart."""
    dead_letters: int
    open_games: int


class QueueStatus(Struct):
    """Of a partition that holds no games."""

    game_worker: str | None
    queue_depth: int
    dead_letters: int
    open: int


class SubscriptionStatus(Struct):
    name: str
    generation: str | None
    """None for a reaction."""
    lag: int
    stopped: str | None
    """Why it cannot go on."""


class ArchiveStatus(Struct):
    url: str
    """Without its password. It may be `off`."""
    trouble: str | None
    """Why it cannot be read."""
    stopped: str | None
    """Why the archiver cannot go on."""
    archivers: list[str]
    games: int
    log_entries: int
    """How many of each have left Redis."""
    waiting: int
    """Log entries that are still in Redis."""


class JobStatus(Struct):
    name: str
    service: str
    workers: list[str]
    stopped: str | None
    """Why it keeps failing."""


class Status(Struct):
    format: int
    time_zone: str
    generation: str
    """That of the boards."""
    game_workers: list[str]
    ranking_workers: list[str]
    partitions: list[PartitionStatus]
    invitations: QueueStatus
    pools: QueueStatus
    """`open` counts the players who wait."""
    tournaments: QueueStatus
    """`open` counts the games that they wait for."""
    subscriptions: list[SubscriptionStatus]
    overdue_seconds: float
    """How long ago the oldest command in the schedule fell due."""
    archive: ArchiveStatus
    servers: list[Server]
    warnings: list[str]
    actions: int = 0
    """How many entries the operators' record has."""
    delivery_workers: list[str] = []
    receivers: list[Receiver] = []
    jobs: list[JobStatus] = []


def all_partitions(store: Store) -> list[Partition]:
    """Those with a queue, in the order of the game service's jobs."""
    return [
        *game_keys.PARTITIONS[: store.partitions],
        invitations.PARTITION,
        pools.PARTITION,
        tournaments.PARTITION,
    ]


async def read_status(store: Store) -> Status:
    game, ranking = await leases.workers(store, "game"), await leases.workers(store, "ranking")
    places = await _checkpoints(store)
    logs = list({log for _, reached in places.values() for log in reached})
    found_ends = await all_of(streams.end(store, log.stream, confirmed=False) for log in logs)
    ends = dict(zip(logs, found_ends, strict=True))

    # A plugin's trouble is its own, and shows only in its own row.
    projected = [places[one.name][1] for one in catalogue.PROJECTIONS.values()]

    async def beside_games(home: Partition, count: int) -> QueueStatus:
        owner = leases.owner(all_partitions(store).index(home), game)
        depth, dead = await queue.depth(store, home), await dead_letters.count(store, home)
        return QueueStatus(owner, depth, dead, count)

    async def partition(number: int) -> PartitionStatus:
        home = game_keys.PARTITIONS[number]
        log = Log(home.name, home.log)
        lags = [ends[log] - reached[log] for reached in projected if log in reached]
        return PartitionStatus(
            number,
            leases.owner(number, game),
            leases.owner(number, ranking),
            await queue.depth(store, home),
            ends[log],
            min(lags) if min(lags) < 0 else max(lags),
            await dead_letters.count(store, home),
            await store.connection.one(home.seeds, "HLEN", home.seeds),
        )

    home, jobs = invitations.PARTITION, await _jobs(store)
    status = Status(
        *(store.format, store.time_zone, places[BOARDS.name][0] or "", game, ranking),
        partitions=await all_of(map(partition, range(store.partitions))),
        invitations=await beside_games(
            home, await store.connection.one(home.log, "ZCARD", home.schedule)
        ),
        pools=await beside_games(pools.PARTITION, sum((await pools.count_waiting(store)).values())),
        tournaments=await beside_games(
            tournaments.PARTITION,
            await store.connection.one(tournaments.GAMES, "HLEN", tournaments.GAMES),
        ),
        subscriptions=await _subscriptions(store, places, ends),
        overdue_seconds=await _overdue(store),
        archive=await _archive(store, jobs),
        servers=await servers(store.connection),
        warnings=[],
        actions=ends[record.LOG],
        delivery_workers=await leases.workers(store, outbox.SERVICE),
        receivers=await webhooks.receivers(store),
        jobs=jobs,
    )
    if any(at > ends[log] for reached in projected for log, at in reached.items()):
        status.warnings.append("the boards show games that a failover lost: run `fivefold rebuild`")
    status.warnings += _warnings(status, store.durability)
    status.warnings += await health.warnings(store, status.receivers, status.delivery_workers)
    status.warnings += await replica_warnings(store.connection, store.durability)
    status.warnings += _failover_warnings(status, store.connection.fixed_replicas)
    return status


_Places = dict[str, tuple[str | None, dict[Log, int]]]
"""By subscription: its generation, and its checkpoint in each log."""


async def _checkpoints(store: Store) -> _Places:
    places: _Places = {}
    for projection in (
        *catalogue.PROJECTIONS.values(),
        *map(named.projection_of, await named.read_all(store)),
    ):
        logs = catalogue.logs_of(store, projection)
        live, reached = await projections.locate(store, projection, [log.name for log in logs])
        places[projection.name] = live.name, {log: reached[log.name] for log in logs}
    for home, name in (
        (invitations.PARTITION, invitations.DUELS),
        (pools.PARTITION, pools.MATCHES),
    ):
        checkpoint = await reaction.checkpoint_of(store, home, name)
        places[name] = None, {Log(home.name, home.log): checkpoint}
    rated = await reads.read_hash(store, ratings.PARTITION.checkpoints)
    logs = catalogue.rater_logs(store)
    places[ratings.RATER] = None, {log: int(rated.get(log.name.encode(), 0)) for log in logs}
    return places


async def _subscriptions(
    store: Store, places: _Places, ends: dict[Log, int]
) -> list[SubscriptionStatus]:
    reasons, found = await stop_reasons(store), []
    failures = {
        named.PREFIX + name: one.stopped for name, one in (await named.read_all(store)).items()
    }
    for name, (generation, reached) in places.items():
        stops = (reasons.get((name, log.name, at)) for log, at in reached.items() if at < ends[log])
        lag = sum(max(0, ends[log] - at) for log, at in reached.items())
        stopped = failures.get(name) or next(filter(None, stops), None)
        found.append(SubscriptionStatus(name, generation, lag, stopped))
    return found


async def _jobs(store: Store) -> list[JobStatus]:
    found: dict[str, JobStatus] = {}
    for service in ("game", "ranking", outbox.SERVICE):
        for worker, report in (await reports.read(store, service)).items():
            for name in report.jobs:
                job = found.setdefault(name, JobStatus(name, service, [], None))
                job.workers.append(worker)
                job.stopped = job.stopped or report.stopped.get(name)
    return list(found.values())


async def _archive(store: Store, jobs: list[JobStatus]) -> ArchiveStatus:
    partitions = list(archiving.partitions_of(store))
    trouble = None
    backlogs = await all_of(archiver.read_backlog(store, one) for one in partitions)
    progress = [moved for moved, _ in backlogs]
    stops = (job.stopped for job in jobs if job.name == archiver.NAME)
    try:
        await store.archive.check()
    except ArchiveDown as down:
        trouble = str(down)
    return ArchiveStatus(
        *(shown_archive(store.archive.url), trouble, next(filter(None, stops), None)),
        archivers=await leases.workers(store, archiver.NAME),
        games=sum(moved.streams for moved in progress[: store.partitions]),
        log_entries=sum(moved.log for moved in progress),
        waiting=sum(waiting for _, waiting in backlogs),
    )


async def _overdue(store: Store) -> float:
    firsts = await all_of(schedule.earliest(store, one, 1) for one in all_partitions(store))
    now = store.clock.now()
    return max([0, *((now - at) / 1000 for first in firsts for _, at in first)])


def _warnings(status: Status, durability: Durability) -> list[str]:
    warnings = [
        f"{server.address}: {fault}"
        for server in status.servers
        for fault in (*server.weaknesses(durability), *server.troubles())
    ]
    stops = {job.name: job.stopped for job in status.jobs if job.name != archiver.NAME}
    stops |= {one.name: one.stopped for one in status.subscriptions if one.stopped}
    warnings += [
        f"{name} has stopped: {why.removesuffix('.')}" for name, why in stops.items() if why
    ]
    if stopped := status.archive.stopped:
        warnings.append(f"nothing is being archived: {stopped.removesuffix('.')}")
    elif trouble := status.archive.trouble:
        warnings.append(f"the archive cannot be read from here: {trouble.removesuffix('.')}")
    if status.overdue_seconds > _OVERDUE_SECONDS:
        late = f"{status.overdue_seconds:,.0f} seconds"
        warnings.append(
            f"an offer, a turn or a round fell due {late} ago, which a game worker sees to"
        )
    return warnings


def _failover_warnings(status: Status, waited_for: int) -> list[str]:
    return [
        f"{server.address}: commits wait for {waited_for} of its {server.replicas} replicas, so a"
        " network partition may lose acknowledged moves: leave --wait-replicas out"
        for server in status.servers
        if 0 < waited_for < server.replicas
    ]
