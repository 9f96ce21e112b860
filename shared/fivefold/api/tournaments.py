"""Tournaments and their events, as the API takes and shows them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api import fields, rule_fields
from fivefold.api.bodies import WORD, Body, RulesId
from fivefold.api.fields import doc
from fivefold.api.views import Player, ThePlayer

MOST_ROUNDS = 100

Format = Literal["swiss", "knockout", "round_robin"]
TournamentStatus = Literal["open", "playing", "finished", "cancelled"]
Ending = Literal["complete", "too_few_players", "organiser", "operator", "expired"]
WayOut = Literal["gave_up", "timed_out", "removed"]
GameEnding = Literal["complete", "gave_up", "timed_out", "absent", "removed"]
TieBreak = Literal["buchholz", "sonneborn_berger", "wins", "head_to_head", "seed"]
WhyOut = Literal["left", "absent", "removed", "disqualified", "beaten"]

TurnSeconds = Annotated[int, doc("The time for each turn. A player who runs out of it loses.")]
WinnerId = Annotated[str, doc("Who won; null if nobody has.")]
StartsAt = Annotated[
    str, doc("When it starts by itself, in ISO 8601; null if its organiser starts it.")
]


class TournamentBody(Body, kw_only=True):
    name: Annotated[
        str,
        # Described only, since the limits apply once stray spaces are gone.
        Meta(extra_json_schema={"extra": {"min_length": 2, "max_length": 60}}),
        doc("The tournament's name, of 2 to 60 characters."),
    ]
    rules: RulesId
    format: Annotated[
        str,
        Meta(max_length=64, examples=["swiss", "knockout", "round_robin"]),
        doc("`swiss`, `knockout` or `round_robin`."),
    ]
    turn_seconds: Annotated[TurnSeconds, Meta(ge=1, le=366 * 24 * 3600)]
    rounds: (
        Annotated[
            int,
            Meta(ge=1, le=MOST_ROUNDS),
            doc("How many a Swiss has. Without it, as many as a knockout would."),
        ]
        | None
    ) = None
    starts_at: Annotated[StartsAt, WORD] | None = None


class Pairing(Struct):
    """The first of `players` throws first. A bye has one player and no game."""

    players: fields.PlayerIds
    game: fields.GameId | None


class PlayedPairing(Pairing):
    decided: Annotated[bool, doc("Whether its result is in.")]
    winner: WinnerId | None
    voided: fields.IsVoided
    disqualified: Annotated[
        str | None, doc("The player whose seat is disqualified, and whose opponent has the point.")
    ] = None
    totals: Annotated[
        list[int] | None, doc("The players' totals; null until it is decided, or if not recorded.")
    ] = None
    ending: Annotated[
        GameEnding | None,
        doc("How it ended, and null like `totals`. `absent` is a time-out before any throw."),
    ] = None


class Standing(Struct):
    rank: fields.Ordinal
    player: ThePlayer
    points: Annotated[float, doc("A win or a bye is 1, and a tie 0.5.")]
    buchholz: Annotated[float, doc("The sum of the opponents' points.")]
    sonneborn_berger: Annotated[float, doc("The same, weighed by the points taken from each.")]
    wins: Annotated[int, doc("Wins in this tournament.")]
    out: Annotated[bool, doc("Whether the player can no longer win it.")]
    why_out: Annotated[WhyOut | None, doc("Why they are out; null if they are not.")] = None
    played: Annotated[
        bool | None,
        doc("Whether they have thrown in a decided game, as a winner must; null if not recorded."),
    ] = None
    ahead_on: Annotated[
        TieBreak | None,
        doc("The tie-break that puts them above the next player; null if the two are not level."),
    ] = None


class TournamentSummary(Struct):
    id: fields.Id
    name: fields.TournamentName
    status: Annotated[TournamentStatus, doc("`open`, `playing`, `finished` or `cancelled`.")]
    rules: rule_fields.RulesId
    format: Annotated[Format, doc("`swiss`, `knockout` or `round_robin`.")]
    turn_seconds: TurnSeconds
    organiser: Annotated[Player, doc("Who made the tournament.")]
    created_at: fields.CreatedAt
    starts_at: StartsAt | None
    entrants: Annotated[int, doc("How many players it has.")]
    winner: Annotated[Player | None, doc("Who holds its title; null if nobody does.")] = None


class Tournament(TournamentSummary, kw_only=True):
    version: Annotated[int, doc("The number of its latest event.")]
    planned_rounds: Annotated[
        int | None, doc("How many rounds it will have; null until that is known.")
    ]
    ending: Annotated[Ending | None, doc("Why it ended; null until it has.")]
    rounds: Annotated[list[list[PlayedPairing]], doc("The pairings of each round so far.")]
    standings: Annotated[list[Standing], doc("Its players, the best first.")]
    tie_breaks: Annotated[tuple[TieBreak, ...], doc("What orders level players, in turn.")] = ()


class _Event(Struct, tag_field="type", tag=True):
    tournament: fields.TournamentId
    version: Annotated[int, doc("The number of a tournament's event, from 1 and without gaps.")]
    at: fields.At


class TournamentCreated(_Event):
    organiser: Annotated[str, doc("Who made the tournament.")]
    name: fields.TournamentName
    rules: rule_fields.RulesId
    format: Annotated[Format, doc("`swiss`, `knockout` or `round_robin`.")]
    turn_seconds: TurnSeconds
    rounds: Annotated[int | None, doc("How many were asked for.")]
    starts_at: StartsAt | None


class PlayerJoined(_Event):
    player: fields.PlayerId


class PlayerLeft(_Event):
    player: fields.PlayerId
    barred: Annotated[bool, doc("Whether that was a ban or an erasure.")]
    absent: Annotated[bool, doc("Whether they missed a game without a throw.")] = False


class TournamentStarted(_Event):
    pass


class PlayersSeeded(_Event):
    seeds: Annotated[tuple[str, ...], doc("The players, the top seed first.")]
    ratings: Annotated[tuple[float, ...], doc("Their ratings then.")]
    rounds: Annotated[int, doc("How many will be played.")]


class RoundStarted(_Event):
    round: Annotated[int, doc("Its number, from 1.")]
    pairings: Annotated[list[Pairing], doc("Its games and byes.")]


class GameDecided(_Event):
    game: fields.GameId
    winner: WinnerId | None


class TieReplayed(_Event):
    pairing: Annotated[Pairing, doc("The game that decides instead.")]


class TournamentFinished(_Event):
    ending: Annotated[Ending, doc("`complete`, or `too_few_players`.")]
    winner: WinnerId | None


class TournamentCancelled(_Event):
    ending: Annotated[Ending, doc("Who or what ended it.")]


TournamentEvent = (
    TournamentCreated
    | PlayerJoined
    | PlayerLeft
    | TournamentStarted
    | PlayersSeeded
    | RoundStarted
    | GameDecided
    | TieReplayed
    | TournamentFinished
    | TournamentCancelled
)


class TournamentEvents(Struct):
    items: Annotated[list[TournamentEvent], fields.ITEMS]
