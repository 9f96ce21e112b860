"""Webhooks and their deliveries, as operators see them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api.bodies import Line, Word
from fivefold.api.operators import ReasonBody

WebhookEvent = Literal[
    "ChallengeSent",
    "ChallengeDeclined",
    "GameStarted",
    "TurnBegan",
    "GameFinished",
    "GameVoided",
    "GameUnvoided",
    "MonthClosed",
    "RoundStarted",
    "TournamentFinished",
    "TournamentCancelled",
]


class WebhookBody(ReasonBody, kw_only=True):
    url: Line
    events: Annotated[tuple[Word, ...], Meta(max_length=32)] = ()


class NewWebhook(Struct):
    id: str
    secret: str
    url: str
    events: list[str]


class Receiver(Struct):
    """A webhook, or with the id `mail` the mail server."""

    id: str
    url: str | None
    events: list[str]
    waiting: int
    failed: int


class Delivery(Struct):
    """A message, as of its latest try."""

    id: str
    type: str
    tried_at: str
    tries: int
    failure: str | None


class Deliveries(Struct):
    recent: list[Delivery]
    failed: list[Delivery]


class Retried(Struct):
    messages: int
