"""What an operator should look into."""

from fivefold.engine import archiver
from fivefold.status.report import Status
from fivefold.store import keys, meta
from fivefold.store.opening import Store
from fivefold.store.server import Durability, replica_warnings

_OVERDUE_SECONDS = 5


async def warnings_about(store: Store, status: Status) -> list[str]:
    return [
        *([store.clock.warning()] if status.clock_step_seconds else []),
        *_warnings(status, store.durability),
        *(warning for figures in status.figures for warning in figures.warnings),
        *await replica_warnings(store.connection, store.durability),
        *_failover_warnings(status, store.connection.fixed_replicas),
        *await _backup_warnings(store),
    ]


async def _backup_warnings(store: Store) -> list[str]:
    why = await store.connection.one(keys.META, "HGET", keys.META, meta.BACKUP_FAILURE)
    return [f"the last scheduled backup failed: {why.decode().removesuffix('.')}"] if why else []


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
