"""The webhooks, and what an admin can do with them."""

import base64
import hashlib
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import get_args
from urllib.parse import urlsplit

import httpx
import msgspec
from msgspec import Struct

from fivefold.api import bodies
from fivefold.api import deliveries as views
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.engine.subscription import Log, ends_of
from fivefold.features.deliveries import messages, outbox, pause
from fivefold.features.games import history, turns
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.keys import WEBHOOKS
from fivefold.features.players import accounts
from fivefold.features.tournaments import history as tournaments
from fivefold.runtime.tasks import both
from fivefold.store.opening import Store

MOST_WEBHOOKS = 20
EVENTS: tuple[str, ...] = get_args(views.WebhookEvent)


class Webhook(Struct, array_like=True, frozen=True):
    """This is a storage contract."""

    id: str
    url: str
    events: tuple[str, ...]
    secret: str
    starts: dict[str, int]
    """The end of each log when it was added."""

    def view(self) -> views.NewWebhook:
        return views.NewWebhook(self.id, self.secret, self.url, list(self.events))


decode = msgspec.msgpack.Decoder(Webhook).decode


def turn_logs(store: Store) -> list[Log]:
    homes = game_keys.PARTITIONS[: store.partitions]
    return [Log(f"turns-{home.name}", home.turns, turns.decode) for home in homes]


def sources(store: Store) -> dict[Log, tuple[str, ...]]:
    """The logs that events come from, each with their types."""
    games = (
        "ChallengeSent",
        "ChallengeDeclined",
        "ChallengeExpired",
        "PlayersPaired",
        "GameStarted",
        "GameFinished",
    )
    return {
        **dict.fromkeys(history.logs(store), games),
        **dict.fromkeys(turn_logs(store), ("TurnBegan",)),
        accounts.LOG: ("PlayerChanged",),
        record.LOG: ("GameVoided", "GameUnvoided", "MonthClosed"),
        tournaments.LOG: ("RoundStarted", "TournamentFinished", "TournamentCancelled"),
    }


async def read_all(store: Store) -> dict[str, Webhook]:
    found = map(decode, await store.connection.one(WEBHOOKS, "HVALS", WEBHOOKS))
    return {one.id: one for one in sorted(found, key=lambda one: one.id)}


async def add(store: Store, act: Act, url: str, events: Iterable[str], key: str) -> Webhook:
    """Adds a webhook for these events, or for all if none is named. A repeated key adds none."""
    terms = (_clean_url(url), tuple(dict.fromkeys(map(_event_named, events))) or EVENTS)
    named = "wh_" + hashlib.sha256(f"{act.operator} {key}".encode()).hexdigest()[:12]
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    while True:
        ends = await ends_of(store, sources(store))
        if found := (known := await read_all(store)).get(named):
            if (found.url, found.events) != terms:
                raise Refusal("idempotency_key_reused", "This key made another. Use a new key.")
            return found
        if len(known) >= MOST_WEBHOOKS:
            detail = f"A site can have {MOST_WEBHOOKS} webhooks. Remove one first."
            raise Refusal("invalid_request", detail)
        webhook = Webhook(named, *terms, secret, {log.name: end for log, end in ends.items()})
        entry = record.action(store, act, "add_webhook", named)
        field = record.Field(WEBHOOKS, named, msgspec.msgpack.encode(webhook))
        if await record.append(store, entry, ends[record.LOG], field):
            return webhook


async def remove(store: Store, act: Act, typed: str) -> str:
    """Removes a webhook, and drops the messages that wait for it."""
    webhook = await _webhook_named(store, typed)
    entry = record.action(store, act, "remove_webhook", webhook)
    await record.append(store, entry, field=record.Field(WEBHOOKS, webhook))
    await outbox.delete(store, webhook)
    return webhook


async def send_test(store: Store, typed: str) -> tuple[str, str]:
    """Queues a test message, which gets one try. Returns the webhook's id and the message's."""
    webhook = await _webhook_named(store, typed)
    if await pause.is_on(store):
        detail = "Deliveries are paused since a restore. Run `fivefold webhook resume` first."
        raise Refusal("invalid_request", detail)
    message = messages.webhook_message(messages.TEST, store.clock.now(), {"webhook": webhook})
    await outbox.push(store, webhook, [message])
    return webhook, message.id


async def retry(store: Store, act: Act, typed: str) -> views.Retried:
    receiver = await receiver_named(store, typed)
    condition = await outbox.condition(store, receiver)
    if condition.disabled or condition.held_seconds or any(await outbox.counts(store, receiver)):
        await record.note(store, act, "retry_deliveries", receiver)
    return views.Retried(await outbox.retry(store, receiver))


async def receivers(store: Store, *, whole_urls: bool = False) -> list[views.Receiver]:
    """Lists the receivers. An address may hold a secret, so by default only its host is shown."""
    found = []
    for one in (await read_all(store)).values():
        parts = urlsplit(one.url)
        url = one.url if whole_urls else f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        found.append(await _receiver(store, one.id, url, list(one.events)))
    return [*found, await _receiver(store, outbox.MAIL, None, [])]


async def _receiver(store: Store, name: str, url: str | None, events: list[str]) -> views.Receiver:
    (waiting, failed), condition = await both(
        outbox.counts(store, name), outbox.condition(store, name)
    )
    return views.Receiver(name, url, events, waiting, failed, **condition._asdict())


async def receiver_named(store: Store, typed: str) -> str:
    is_mail = typed.strip().lower() == outbox.MAIL
    return outbox.MAIL if is_mail else await _webhook_named(store, typed)


async def _webhook_named(store: Store, typed: str) -> str:
    if (webhook := typed.strip().lower()) not in await read_all(store):
        raise no_such("webhook")
    return webhook


def _clean_url(typed: str) -> str:
    text = typed.replace("\ufeff", "").strip()
    with suppress(httpx.InvalidURL, ValueError):
        url, parts = httpx.URL(text), urlsplit(text)
        if url.scheme in ("http", "https") and url.host and parts.port != 0 and " " not in text:
            return text
    raise invalid("url", "must be an address such as https://studio.example/fivefold")


def _event_named(typed: str) -> str:
    loose = bodies.as_id(typed).replace("_", "")
    if not (found := [event for event in EVENTS if event.lower() == loose]):
        raise invalid("events", f"has {typed.strip()[:40]!r}; use some of: {', '.join(EVENTS)}")
    return found[0]
