"""`fivefold webhook`."""

import asyncio
import time
from typing import Any

import rich_click as click

from fivefold.api.deliveries import Delivery, Receiver, Resumed, Retried
from fivefold.engine.idempotency import new_key
from fivefold.features.deliveries import outbox, pause, webhooks
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options, parsers
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import Typed, option

_TEST_SECONDS = 30
_START_SECONDS = 5


@click.group()
def webhook() -> None:
    """Adds, lists, tests and removes the addresses that are told of events."""


@webhook.command()
@click.argument("url")
@option(
    "--events",
    f"Some of {', '.join(webhooks.EVENTS)}.",
    type=Typed("list", parsers.words),
    show_default="all",
)
@acting.reason
@options.store
def add(url: str, events: tuple[str, ...] | None, **given: Any) -> None:
    """Adds a webhook for what happens from now on, and prints its secret."""
    added = runner.on_store(
        given, lambda store: webhooks.add(store, act_of(given), url, events or (), new_key())
    )
    output.result(
        added.view(),
        f"{added.id} gets {', '.join(added.events)}. They are signed with this secret, which is"
        " not shown again:",
        added.secret,
    )


@webhook.command("list")
@options.store
def list_webhooks(**given: Any) -> None:
    """Lists the webhooks, with how many messages wait and how many have failed."""
    found = runner.on_store(given, lambda store: webhooks.receivers(store, whole_urls=True))
    found = [one for one in found if one.url or one.waiting or one.failed]
    rows = (
        (one.id, one.url, ", ".join(one.events), _state(one), one.waiting, one.failed)
        for one in found
    )
    table = output.table(("id", "url", "events", "state", "waiting", "failed"), rows)
    output.result({"items": found}, table if found else "There are no webhooks.")


def _state(receiver: Receiver) -> str:
    if receiver.paused:
        return "paused"
    if receiver.disabled:
        return "disabled"
    if receiver.held_seconds:
        return "held"
    return "failing" if receiver.failure else "ok"


@webhook.command()
@click.argument("id")
@acting.reason
@options.store
def remove(id: str, **given: Any) -> None:
    """Removes a webhook, and drops what waits for it."""
    removed = runner.on_store(given, lambda store: webhooks.remove(store, act_of(given), id))
    output.result({"id": removed}, f"{removed} is removed.")


@webhook.command()
@click.argument("id")
@options.store
def test(id: str, **given: Any) -> int:
    """Has the delivery service send one message of the type Test, and says how that went."""

    async def send(store: Store) -> Delivery:
        began = time.monotonic()
        while not await leases.workers(store, outbox.SERVICE):
            if time.monotonic() - began > _START_SECONDS:
                raise CannotRun("No delivery service runs. Start `fivefold up` or `delivery`.")
            await asyncio.sleep(0.1)
        receiver, message = await webhooks.send_test(store, id)
        while time.monotonic() - began < _TEST_SECONDS:
            for tried in (await outbox.deliveries(store, receiver)).recent:
                if tried.id == message:
                    return tried
            await asyncio.sleep(0.1)
        raise CannotRun("The test still waits behind other messages. See the console's deliveries.")

    tried = runner.on_store(given, send)
    output.result(tried, f"It failed. {tried.failure}" if tried.failure else "It was delivered.")
    return 1 if tried.failure else 0


@webhook.command()
@click.argument("id")
@acting.reason
@options.store
def retry(id: str, **given: Any) -> None:
    """Sends now what has failed or waits for another try. ID may be `mail`.

    It also enables a webhook that has answered 410.
    """

    async def make_due(store: Store) -> tuple[Retried, bool]:
        return await webhooks.retry(store, act_of(given), id), await pause.is_on(store)

    done, is_paused = runner.on_store(given, make_due)
    when = "after `fivefold webhook resume`" if is_paused else "now"
    output.result(done, f"{counted(done.messages, 'message')} will be tried again {when}.")


@webhook.command()
@acting.reason
@options.store
def resume(**given: Any) -> None:
    """Lets a restored site send webhooks and reminders, and all that has waited."""
    resumed = runner.on_store(given, lambda store: pause.resume(store, act_of(given)))
    said = "Webhooks and reminders are sent again." if resumed else "Deliveries were not paused."
    output.result(Resumed(resumed), said)
