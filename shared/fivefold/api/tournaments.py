"""Tournaments and their events, as the API takes and shows them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api.bodies import Body, Line, RulesId, TurnSeconds, Word
from fivefold.api.views import Player

MOST_ROUNDS = 100

Format = Literal["swiss", "knockout", "round_robin"]
TournamentStatus = Literal["open", "playing", "finished", "cancelled"]
Ending = Literal["complete", "too_few_players", "organiser", "operator", "expired"]


class TournamentBody(Body, kw_only=True):
    name: Line
    rules: RulesId
    format: Annotated[str, Meta(max_length=64, examples=["swiss", "knockout", "round_robin"])]
    turn_seconds: TurnSeconds
    rounds: Annotated[int, Meta(ge=1, le=MOST_ROUNDS)] | None = None
    starts_at: Word | None = None


class Pairing(Struct):
    """The first of `players` throws first. A bye has one player and no game."""

    players: tuple[str, ...]
    game: str | None


class PlayedPairing(Pairing):
    decided: bool
    winner: str | None
    voided: bool


class Standing(Struct):
    rank: int
    player: Player
    points: float
    buchholz: float
    sonneborn_berger: float
    wins: int
    out: bool


class TournamentSummary(Struct):
    id: str
    name: str
    status: TournamentStatus
    rules: str
    format: Format
    turn_seconds: int
    organiser: Player
    created_at: str
    starts_at: str | None
    entrants: int


class Tournament(TournamentSummary):
    version: int
    planned_rounds: int | None
    ending: Ending | None
    winner: Player | None
    rounds: list[list[PlayedPairing]]
    standings: list[Standing]


class _Event(Struct, tag_field="type", tag=True):
    tournament: str
    version: int
    at: str


class TournamentCreated(_Event):
    organiser: str
    name: str
    rules: str
    format: Format
    turn_seconds: int
    rounds: int | None
    starts_at: str | None


class PlayerJoined(_Event):
    player: str


class PlayerLeft(_Event):
    player: str
    barred: bool


class TournamentStarted(_Event):
    pass


class PlayersSeeded(_Event):
    seeds: tuple[str, ...]
    ratings: tuple[float, ...]
    rounds: int


class RoundStarted(_Event):
    round: int
    pairings: list[Pairing]


class GameDecided(_Event):
    game: str
    winner: str | None


class TieReplayed(_Event):
    pairing: Pairing


class TournamentFinished(_Event):
    ending: Ending
    winner: str | None


class TournamentCancelled(_Event):
    ending: Ending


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
    items: list[TournamentEvent]
