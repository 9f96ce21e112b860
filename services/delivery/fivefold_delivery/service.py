"""Builds the delivery service."""

from contextlib import AbstractAsyncContextManager

from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress
from fivefold.engine.runner import Runner
from fivefold.features.deliveries import outbox, webhooks
from fivefold.mail.postman import Postman
from fivefold.store.opening import Store
from fivefold_delivery.intake import taking_in, trimming_turns
from fivefold_delivery.mailing import mailing
from fivefold_delivery.posting import posting
from fivefold_delivery.reminders import reminding


def running(
    store: Store, postman: Postman | None, remind_after: int
) -> AbstractAsyncContextManager[Runner]:
    feed, own = Feed(store), dict[str, list[Job]]()
    removed: set[str] = set()

    async def delete_removed() -> Progress:
        """Deletes removed webhooks' outboxes again, since a job may have written as it stopped."""
        for webhook in removed - own.keys():
            await outbox.delete(store, webhook)
        removed.clear()
        return Progress()

    jobs = [trimming_turns(store), Job("removed webhooks", delete_removed)]
    if postman:
        jobs += [
            mailing(store, postman, remind_after * 1000),
            reminding(store, remind_after * 1000),
        ]

    async def declared() -> list[Job]:
        stored = await webhooks.read_all(store)
        for gone in own.keys() - stored.keys():
            del own[gone]
            removed.add(gone)
        for added in stored.keys() - own.keys():
            own[added] = [taking_in(store, feed, stored[added]), posting(store, stored[added])]
        return [*jobs, *(job for some in own.values() for job in some)]

    return Runner(store, outbox.SERVICE, feed, declared).started()
