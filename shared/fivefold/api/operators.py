"""What the operators' routes take and answer, and the closed months that anyone can read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api import fields, rule_fields
from fivefold.api.bodies import LINE, WORD, Body, Name, Since, Word
from fivefold.api.events import Result
from fivefold.api.fields import doc
from fivefold.api.rule_sets import Rules
from fivefold.api.views import Player, Row, Status, ThePlayer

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
    "reopen_month",
    "accept_clock",
    "close_report",
    "discard_dead_letters",
    "backup",
    "restore",
    "repair",
    "rebuild",
    "reseed",
    "retire_replicas",
    "add_rules",
    "retire_rules",
    "offer_rules",
    "import_players",
    "import_results",
    "amend_month",
]
AmendmentType = Literal["void", "unvoid", "ban", "unban", "erase"]
GameEnding = Literal[
    "completed", "gave_up", "timed_out", "removed", "declined", "withdrawn", "expired"
]
GameStatus = Literal["challenged", "playing", "finished", "declined", "voided"]


@fields.example(reason="The dice were picked with a leaked seed.")
class ReasonBody(Body, kw_only=True):
    reason: Annotated[fields.Reason, LINE]


@fields.example(reason="Copying a solver.", until="2027-03-01")
class BanBody(ReasonBody, kw_only=True):
    until: Annotated[fields.Until, WORD] | None = None


class RenameBody(ReasonBody, kw_only=True):
    name: Name


class VoidBody(ReasonBody, kw_only=True):
    player: Annotated[Word, doc("Only the seat of the player with this id.")] | None = None


class PeriodBody(ReasonBody, kw_only=True):
    since: Since | None = None
    until: Annotated[fields.Until, WORD] | None = None


class VoidGamesBody(PeriodBody, kw_only=True):
    whole: Annotated[bool, doc("Void every seat, for an account that only lost on purpose.")] = (
        False
    )


class DiscardBody(ReasonBody, kw_only=True):
    ids: Annotated[list[Word], Meta(min_length=1, max_length=100), doc("As the list gives them.")]


class Operator(Struct):
    name: Annotated[str, doc("The operator's name.")]
    role: Annotated[Role, doc("What they may do.")]
    created_at: fields.CreatedAt


class Voids(Struct):
    whole: Annotated[bool, doc("Whether the game is voided for all its players.")]
    disqualified: Annotated[list[str], doc("The ids of the players who are disqualified in it.")]
    whole_for: Annotated[
        list[str] | None, doc("The players whose `void-games` voided it whole, if that is known.")
    ]


class Action(Struct, omit_defaults=True):
    number: Annotated[int, doc("Its place in the record, from 1.")]
    at: fields.At
    operator: Annotated[
        str, doc("An operator's or a system user's name, a player's id, or `fivefold`.")
    ]
    via: Annotated[
        Via,
        doc("An admin route, the command line, the player themselves, or the server by itself."),
    ]
    type: Annotated[ActionType, doc("Which kind it is. Skip those that you do not know.")]
    target: Annotated[
        str,
        doc("The id of what it was done to, an operator's name or a month; empty for the site."),
    ]
    reason: fields.Reason
    until: fields.Until | None = None
    decided_at: Annotated[
        str | None, doc("For an action that was reapplied after a restore, when it was first done.")
    ] = None
    player: Annotated[
        Player | None, doc("The target or the reported player, as they are called now.")
    ] = None
    voids: Annotated[Voids | None, doc("How a void or an unvoid left its game.")] = None
    rules: Annotated[Rules | None, doc("The rule set that it added.")] = None
    id: Annotated[str, doc("Names it for `--skip`. It stays the same when it is reapplied.")] = ""


class SeatSummary(Struct, omit_defaults=True):
    player: ThePlayer
    total: fields.Total
    result: Annotated[Result | None, doc("Null until the game ends, and in a solo game.")]
    disqualified: fields.IsDisqualified = False


class GameSummary(Struct):
    id: fields.Id
    rules: rule_fields.RulesId
    practice: fields.Practice
    status: Annotated[
        Literal[Status, "damaged"],
        doc("`damaged` if its events cannot be read. Then only its id is known."),
    ]
    created_at: fields.CreatedAt | None
    ended_at: Annotated[str | None, doc("When it ended; null while it is open.")]
    ending: Annotated[GameEnding | None, doc("How it ended; null while it is open.")]
    voided: fields.IsVoided
    unrated: fields.IsUnrated
    seats: Annotated[list[SeatSummary], fields.SEATS]
    private: fields.Private = False
    friendly: fields.Friendly = False

    imported: fields.IsImported = False


class GameAudit(Struct):
    game: Annotated[GameSummary, doc("The game.")]
    findings: Annotated[list[str], doc("What is wrong with it. Empty if it replays clean.")]


class Voided(Struct):
    games: Annotated[list[str], doc("The ids of the games that this request changed.")]
    done: Annotated[bool, doc("False if there may be more games to change.")] = True


class Amendment(Struct, omit_defaults=True):
    at: fields.At
    type: Annotated[AmendmentType, doc("Which kind it is. Skip those that you do not know.")]
    player: ThePlayer
    game: fields.GameId
    bystander: Annotated[
        bool, doc("A whole game was voided for another's sake. `player` is then a stand-in.")
    ] = False

    imported: Annotated[
        bool, doc("An import brought this result in. `type` is then `unvoid`: a card now counts.")
    ] = False


class ClosedMonth(Struct):
    period: fields.Period
    closed_at: Annotated[str, doc("When the month was closed.")]
    champion: Annotated[
        Row | None, doc("The first row of the month's board now; null if it is empty.")
    ]
    rows: Annotated[list[Row], doc("The top 100 as they stood at the close.")]
    amendments: Annotated[
        list[Amendment], doc("What has touched these rows since the close, the oldest first.")
    ]
    reopened_at: Annotated[
        str | None, doc("When an earlier close of this month was taken back, if one was.")
    ] = None
