"""Webhooks, and their deliveries and those of mail."""

from litestar import get, post

from fivefold.api import views
from fivefold.api.deliveries import Deliveries, NewWebhook, Receiver, Resumed, Retried, WebhookBody
from fivefold.api.operators import ReasonBody
from fivefold.engine.idempotency import new_key
from fivefold.features.deliveries import outbox, pause, webhooks
from fivefold_gateway.http.call import Call, Id, Key
from fivefold_gateway.routes.admin.access import act_of, operator_of


@get("/webhooks", role="auditor")
async def list_webhooks(request: Call) -> views.Page[Receiver]:
    """The webhooks, and last the mail server. Only an admin sees more of a URL than its host."""
    is_admin = operator_of(request).may("admin")
    return views.Page(await webhooks.receivers(request.gateway.store, whole_urls=is_admin))


@post("/webhooks", role="admin")
async def add_webhook(request: Call, data: WebhookBody, key: Key = None) -> NewWebhook:
    """Adds a webhook for what happens from now on. With no `events` it gets all."""
    store, act = request.gateway.store, act_of(request, data)
    return (await webhooks.add(store, act, data.url, data.events, key or new_key())).view()


@post("/webhooks/resume", status_code=200, role="admin")
async def resume_deliveries(request: Call, data: ReasonBody) -> Resumed:
    """Lets a restored site send webhooks and reminders, and all that has waited."""
    return Resumed(await pause.resume(request.gateway.store, act_of(request, data)))


@post("/webhooks/{id:str}/remove", status_code=204, role="admin")
async def remove_webhook(request: Call, id: Id, data: ReasonBody) -> None:
    """Removes a webhook, and drops what waits for it."""
    await webhooks.remove(request.gateway.store, act_of(request, data), id)


@post("/webhooks/{id:str}/test", status_code=202, role="admin")
async def test_webhook(request: Call, id: Id) -> views.Health:
    """Sends it one message of the type `Test`. Its deliveries show the outcome."""
    await webhooks.send_test(request.gateway.store, id)
    return views.Health("accepted")


@post("/webhooks/{id:str}/retry", status_code=200, role="admin")
async def retry_deliveries(request: Call, id: Id, data: ReasonBody) -> Retried:
    """Sends now what has failed or waits for another try. The id may be `mail`.

    It also enables a webhook that has answered 410.
    """
    return await webhooks.retry(request.gateway.store, act_of(request, data), id)


@get("/webhooks/{id:str}/deliveries", role="auditor")
async def list_deliveries(request: Call, id: Id) -> Deliveries:
    """The latest 100 tries, and the latest 100 messages that have had all of theirs."""
    store = request.gateway.store
    return await outbox.deliveries(store, await webhooks.receiver_named(store, id))


HANDLERS = (
    list_webhooks,
    add_webhook,
    resume_deliveries,
    remove_webhook,
    test_webhook,
    retry_deliveries,
    list_deliveries,
)
