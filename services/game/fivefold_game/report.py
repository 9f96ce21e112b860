"""The game service's metrics, and its log lines about commands."""

from typing import Any

import structlog

from fivefold import ids
from fivefold.engine.batch import Batch
from fivefold.engine.idempotency import command_id
from fivefold.runtime import metrics

_COMMANDS = metrics.counter(
    "fivefold_game_commands", "Commands handled.", "outcome", ("ok", "internal")
)
_BATCHES = metrics.counter(
    "fivefold_game_batches",
    "Batches that were committed, or refused and decided again.",
    "outcome",
    ("committed", "refused"),
)
_COMMITTED = _BATCHES.labels("committed")
_SECONDS = metrics.Histogram("fivefold_game_batch_seconds", "From reading a batch to its commit.")

log = structlog.get_logger()


def report(log_all: bool, batch: Batch[Any, Any] | None, seconds: float) -> None:
    if batch is None:
        _BATCHES.labels("refused").inc()
        return
    _COMMITTED.inc()
    _SECONDS.observe(seconds)
    metrics.count(_COMMANDS, [answer.code or "ok" for _, answer in batch.outcomes])
    for queued, answer in batch.outcomes:
        if answer.milestone or log_all:
            (log.info if answer.milestone else log.debug)(
                "command handled",
                command=command_id(queued.idempotency_hash),
                type=type(queued.command).__name__,
                **ids.for_log(queued.id),
                outcome=answer.code or "ok",
            )
