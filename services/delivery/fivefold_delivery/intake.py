"""Carries the logs into the webhooks' outboxes. Each webhook has checkpoints of its own."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from fivefold.deliveries import outbox, webhooks
from fivefold.deliveries.webhooks import Webhook
from fivefold.eventstore import streams
from fivefold.eventstore.streams import Entry
from fivefold.eventstore.subscription import Log, blocking_feed, decode_batch, follow
from fivefold.runtime.tasks import stop
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_delivery.events import decoder_for, message_for

_LOOK_SECONDS = 0.25
_REST_SECONDS = 0.05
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
        found = await self._store.link.one(key, "HGET", key, name)
        return int(found or self._webhook.starts.get(name, 0))

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        batch = decode_batch(self._log, checkpoint, entries, decoder_for(self._log))
        found = []
        for entry in batch.entries:
            # Such values are damage, which `fivefold audit` reports.
            with suppress(ValueError, LookupError, OverflowError):
                found.append(message_for(entry))
        wanted = [one for one in found if one and one.type in self._webhook.events]
        place = (self._log.name, checkpoint, batch.checkpoint)
        await outbox.push(self._store, self.name, wanted, *place)
        if batch.unknown:
            raise batch.unknown
        # Each write costs an fsync, during which the store commits no move.
        await asyncio.sleep(_REST_SECONDS)


async def take_in(store: Store, log: Log, known: Mapping[str, Webhook]) -> None:
    """`known` is kept up to date by the service."""
    while True:
        wanting = _wanting(store, log, known)
        intakes = [Intake(store, webhook, log) for webhook in wanting]
        feed = partial(blocking_feed, store)
        async with asyncio.TaskGroup() as tasks:
            following = [tasks.create_task(follow(store, log, intakes, feed))] if intakes else []
            while wanting == _wanting(store, log, known):
                await asyncio.sleep(_LOOK_SECONDS)
            await stop(*following)


async def trim_turns(store: Store) -> None:
    """Drops those that every webhook has taken in."""
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        for log in webhooks.turn_logs(store):
            with suppress(StoreError):
                # First, so that a webhook which is added meanwhile loses nothing.
                places = [await streams.end(store, log.stream)]
                for webhook in _wanting(store, log, await webhooks.read_all(store)):
                    places.append(await Intake(store, webhook, log).locate())
                await store.link.one(log.stream, "XTRIM", log.stream, "MINID", f"0-{min(places)}")


def _wanting(store: Store, log: Log, known: Mapping[str, Webhook]) -> list[Webhook]:
    kinds = set(webhooks.sources(store)[log])
    return [webhook for webhook in known.values() if kinds.intersection(webhook.events)]
