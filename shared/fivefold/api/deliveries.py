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
    paused: Annotated[bool, Meta(description="Whether all deliveries wait since a restore.")]
    disabled: Annotated[
        bool, Meta(description="Whether it has answered 410. It then gets nothing until a retry.")
    ]
    held_seconds: Annotated[
        int, Meta(description="For how much longer it has asked to get no message.")
    ]
    failing_seconds: Annotated[
        int, Meta(description="For how long every try has failed. It is 0 if nothing waits.")
    ]
    failure: Annotated[
        str | None, Meta(description="Why the latest try failed, while messages wait.")
    ]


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


class Resumed(Struct):
    resumed: Annotated[bool, Meta(description="False if deliveries were not paused.")]
