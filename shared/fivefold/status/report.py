"""What a status says."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from fivefold.features.declaration import Figures
from fivefold.store.server import Server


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
    """Of a partition that has a name instead of a number."""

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
    game_workers: list[str]
    ranking_workers: list[str]
    delivery_workers: list[str]
    partitions: list[PartitionStatus]
    queues: dict[str, QueueStatus]
    subscriptions: list[SubscriptionStatus]
    jobs: list[JobStatus]
    overdue_seconds: float
    """How long ago the oldest command in the schedule fell due."""
    clock_step_seconds: float
    """How far the store's clock has moved ahead, while that is in doubt."""
    backup_age_seconds: float | None
    """How old the last good backup is, if there has been one."""
    archive: ArchiveStatus
    servers: list[Server]
    figures: list[Figures]
    warnings: list[str] = []

    def as_json(self) -> dict[str, Any]:
        """Each queue and each of the features' figures is a field of its own."""
        fields = asdict(self)
        fields |= fields.pop("queues")
        for figures in fields.pop("figures"):
            fields |= figures.fields
        return fields
