"""Carries the logs into the webhooks' outboxes. Each webhook has checkpoints of its own."""

import zlib
from contextlib import suppress

from fivefold.engine import streams
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress, together
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import Follower, Log, decode_batch
from fivefold.engine.throttle import Throttle
from fivefold.features.deliveries import outbox, webhooks
from fivefold.features.deliveries.webhooks import Webhook
from fivefold.store.opening import Store
from fivefold_delivery.events import message_for

_PAUSE_SECONDS = 0.05
_TRIM_SECONDS = 30


class Intake:
    """The subscription of one webhook to one log."""

    def __init__(self, store: Store, webhook: Webhook, log: Log) -> None:
        self.name = webhook.id
        self._store = store
        self._webhook = webhook
        self._log = log

    async def locate(self) -> int:
        key, name = outbox.keys_of(self.name).checkpoints, self._log.name
        found = await self._store.connection.one(key, "HGET", key, name)
        return int(found or self._webhook.starts.get(name, 0))

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        batch = decode_batch(self._log, checkpoint, entries, self._log.decode)
        found = []
        for entry in batch.entries:
            # Such values are damage, which `fivefold audit` reports.
            with suppress(ValueError, LookupError, OverflowError):
                found.append(message_for(entry))
        wanted = [one for one in found if one and one.type in self._webhook.events]
        await outbox.push(
            self._store,
            self.name,
            wanted,
            log=self._log.name,
            after=checkpoint,
            end=batch.checkpoint,
        )
        if batch.unknown:
            raise batch.unknown


def taking_in(store: Store, feed: Feed, webhook: Webhook) -> Job:
    logs = _logs_for(store, webhook)
    followers = [Follower(store, feed, log, Intake(store, webhook, log)) for log in logs]
    return Job(
        "intake",
        lambda: together(follower.step() for follower in followers),
        part=webhook.id,
        follows=[log.stream for log in logs],
        slot=zlib.crc32(webhook.id.encode()),
        throttle=Throttle(_PAUSE_SECONDS),
    )


def trimming_turns(store: Store) -> Job:
    """Makes the job that drops the turns which every webhook has taken in."""

    async def step() -> Progress:
        for log in webhooks.turn_logs(store):
            # First, so that a webhook which is added meanwhile loses nothing.
            positions = [await streams.end(store, log.stream)]
            for webhook in (await webhooks.read_all(store)).values():
                if log in _logs_for(store, webhook):
                    positions.append(await Intake(store, webhook, log).locate())
            await store.connection.one(
                log.stream, "XTRIM", log.stream, "MINID", f"0-{min(positions)}"
            )
        return Progress()

    return Job("old turns", step, sweep=_TRIM_SECONDS)


def _logs_for(store: Store, webhook: Webhook) -> list[Log]:
    sources = webhooks.sources(store).items()
    return [log for log, kinds in sources if set(kinds).intersection(webhook.events)]
