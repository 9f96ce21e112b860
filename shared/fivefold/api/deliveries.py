"""Webhooks and their deliveries, as operators see them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api import fields
from fivefold.api.bodies import LINE, Word
from fivefold.api.fields import doc
from fivefold.api.operators import ReasonBody

WebhookEvent = Literal[
    "ChallengeSent",
    "ChallengeDeclined",
    "ChallengeExpired",
    "PlayersPaired",
    "GameStarted",
    "TurnBegan",
    "GameFinished",
    "GameVoided",
    "GameUnvoided",
    "PlayerChanged",
    "MonthClosed",
    "RoundStarted",
    "TournamentFinished",
    "TournamentCancelled",
]

Url = Annotated[str, doc("Where the webhook's messages go.")]
EventTypes = Annotated[list[str], doc("The types of event that it gets.")]


class WebhookBody(ReasonBody, kw_only=True):
    url: Annotated[Url, LINE]
    events: Annotated[
        tuple[Word, ...], Meta(max_length=32), doc("The types of event that it gets.")
    ] = ()


class NewWebhook(Struct):
    id: fields.Id
    secret: Annotated[str, doc("What the webhook's messages are signed with.")]
    url: Url
    events: EventTypes


class Receiver(Struct):
    """A webhook, or with the id `mail` the mail server."""

    id: fields.Id
    url: Url | None
    events: EventTypes
    waiting: Annotated[int, doc("How many messages are still to be sent.")]
    failed: Annotated[int, doc("How many have had all their tries.")]
    paused: Annotated[bool, doc("Whether all deliveries wait since a restore.")]
    disabled: Annotated[
        bool, doc("Whether it has answered 410. It then gets nothing until a retry.")
    ]
    held_seconds: Annotated[int, doc("For how much longer it has asked to get no message.")]
    failing_seconds: Annotated[
        int, doc("For how long every try has failed. It is 0 if nothing waits.")
    ]
    failure: Annotated[str | None, doc("Why the latest try failed, while messages wait.")]


class Delivery(Struct):
    """A message, as of its latest try."""

    id: fields.Id
    type: Annotated[str, doc("Which kind it is. Skip those that you do not know.")]
    tried_at: Annotated[str, doc("When it was last tried.")]
    tries: Annotated[int, doc("How often it has been tried.")]
    failure: Annotated[str | None, doc("Why the try failed; null if it did not.")]


class Deliveries(Struct):
    recent: Annotated[list[Delivery], doc("The latest tries.")]
    failed: Annotated[list[Delivery], doc("The latest messages that have had all their tries.")]


class Retried(Struct):
    messages: Annotated[int, doc("How many will be tried now.")]


class Resumed(Struct):
    resumed: Annotated[bool, doc("False if deliveries were not paused.")]
