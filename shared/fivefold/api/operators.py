"""What the operators' routes take and answer, and the closed months that anyone can read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api.bodies import Body, Line, Word
from fivefold.api.events import Result
from fivefold.api.views import Player, Row, Status

Role = Literal["backend", "auditor", "moderator", "admin"]
Via = Literal["api", "command", "player", "server"]
ActionType = Literal[
    "void",
    "unvoid",
    "unrate",
    "ban",
    "unban",
    "rename",
    "erase",
    "sign_out",
    "reset_password",
    "show_player",
    "export_player",
    "add_operator",
    "remove_operator",
    "add_webhook",
    "remove_webhook",
    "retry_deliveries",
    "resume_deliveries",
    "cancel_tournament",
    "rename_tournament",
    "close_month",
    "discard_dead_letters",
    "backup",
    "restore",
    "repair",
    "rebuild",
    "reseed",
    "retire_replicas",
]
GameEnding = Literal["completed", "gave_up", "timed_out", "declined", "withdrawn", "expired"]
GameStatus = Literal["challenged", "playing", "finished", "declined", "voided"]


class ReasonBody(Body, kw_only=True):
    reason: Line


class BanBody(ReasonBody, kw_only=True):
    until: Word | None = None


class RenameBody(ReasonBody, kw_only=True):
    name: Line


class VoidGamesBody(ReasonBody, kw_only=True):
    since: Word | None = None
    until: Word | None = None


class DiscardBody(ReasonBody, kw_only=True):
    ids: Annotated[list[Word], Meta(min_length=1, max_length=100)]


class Operator(Struct):
    name: str
    role: Role
    created_at: str


class Action(Struct, omit_defaults=True):
    number: int
    at: str
    operator: str
    via: Via
    type: ActionType
    target: str
    reason: str
    until: str | None = None
    decided_at: str | None = None
    player: Player | None = None


class SeatSummary(Struct):
    player: Player
    total: int
    result: Result | None


class GameSummary(Struct):
    id: str
    rules: str
    practice: bool
    status: Literal[Status, "damaged"]
    created_at: str | None
    ended_at: str | None
    ending: GameEnding | None
    voided: bool
    unrated: bool
    seats: list[SeatSummary]


class GameAudit(Struct):
    game: GameSummary
    findings: list[str]


class Voided(Struct):
    games: list[str]
    done: bool = True


class Amendment(Struct):
    at: str
    type: Literal["void", "unvoid", "ban", "unban", "erase"]
    player: Player
    game: str


class ClosedMonth(Struct):
    """`rows` are as they stood at the close. `champion` leads the month's board now."""

    period: str
    closed_at: str
    champion: Row | None
    rows: list[Row]
    amendments: list[Amendment]
