"""Builds the delivery service."""

import asyncio
from functools import partial

from fivefold.deliveries import outbox, webhooks
from fivefold.deliveries.webhooks import Webhook
from fivefold.mail.postman import Postman
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import stop
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_delivery import tries  # noqa: F401
from fivefold_delivery.intake import take_in, trim_turns
from fivefold_delivery.reminders import keep_reminding

_LOOK_SECONDS = 0.5


async def serve(store: Store, postman: Postman | None, remind_after: int) -> None:
    known: dict[str, Webhook] = {}
    jobs = [partial(take_in, store, log, known) for log in webhooks.sources(store)]
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_serve_webhooks(store, known))
        if postman:
            tasks.create_task(_serve_mail(store, postman, remind_after * 1000))
        jobs.append(partial(trim_turns, store))
        await leases.work(store, outbox.SERVICE, leases.new_name(), jobs)


async def _serve_mail(store: Store, postman: Postman, remind_after_ms: int) -> None:
    # This and `posting` bring FastStream, which a site with neither need not hold in memory.
    from fivefold_delivery.mailing import keep_mailing

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_mailing(store, postman, remind_after_ms))
        tasks.create_task(keep_reminding(store, remind_after_ms))


async def _serve_webhooks(store: Store, known: dict[str, Webhook]) -> None:
    """Keeps `known` as it is stored, with a courier for each."""
    complaint, couriers = Complaint("cannot read the webhooks; trying again"), {}
    async with asyncio.TaskGroup() as tasks:
        while True:
            try:
                stored = await webhooks.read_all(store)
                for added in stored.keys() - known.keys():
                    from fivefold_delivery.posting import keep_posting

                    known[added] = stored[added]
                    couriers[added] = tasks.create_task(keep_posting(store, stored[added]))
                for removed in known.keys() - stored.keys():
                    del known[removed]
                    await stop(couriers.pop(removed))
                    # Until its intakes have stopped, they can write to it again.
                    await asyncio.sleep(_LOOK_SECONDS)
                    await outbox.delete(store, removed)
                complaint.withdraw()
            except StoreError as error:
                complaint.make(error)
            await asyncio.sleep(_LOOK_SECONDS)
