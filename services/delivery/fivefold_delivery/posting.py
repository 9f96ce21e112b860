"""Posts a webhook's messages, signed as Standard Webhooks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import httpx
import standardwebhooks

from fivefold.engine.job import Job
from fivefold.features.deliveries.messages import Message
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.features.deliveries.webhooks import Webhook
from fivefold.runtime.web import new_client
from fivefold.store.opening import Store
from fivefold_delivery.courier import Courier
from fivefold_delivery.replies import outcome_of

_AT_ONCE = 32
_TIMEOUT_SECONDS = 10
_LONGEST_REPLY = 64 * 1024


def posting(store: Store, webhook: Webhook) -> Job:
    web: httpx.AsyncClient

    @asynccontextmanager
    async def connections() -> AsyncIterator[None]:
        nonlocal web
        async with new_client(2 * _TIMEOUT_SECONDS) as web:
            yield

    async def send(message: Message) -> Outcome:
        return await _post(web, webhook, message)

    return Courier(store, webhook.id, send, _AT_ONCE, _TIMEOUT_SECONDS).job(holding=connections)


async def _post(web: httpx.AsyncClient, webhook: Webhook, message: Message) -> Outcome:
    now = datetime.now(UTC)
    signature = standardwebhooks.Webhook(webhook.secret).sign(message.id, now, message.body)
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signature,
    }
    try:
        async with web.stream("POST", webhook.url, content=message.body, headers=headers) as reply:
            # Only a reply that has been read leaves its connection for the next message.
            if int(reply.headers.get("content-length", _LONGEST_REPLY)) < _LONGEST_REPLY:
                async for _ in reply.aiter_raw():
                    pass
    except (httpx.HTTPError, ValueError) as error:
        return Outcome("failed", f"{type(error).__name__}: {error}".removesuffix(": ")[:200])
    return outcome_of(reply, datetime.now(UTC))
