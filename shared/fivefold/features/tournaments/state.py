"""A tournament's state, which is the fold of its events."""

from collections.abc import Iterable

from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.features.tournaments.events import (
    EDITION,
    Event,
    GameDecided,
    Pairing,
    PlayerJoined,
    PlayerLeft,
    PlayersSeeded,
    RoundStarted,
    Terms,
    TieReplayed,
    TournamentCancelled,
    TournamentCreated,
    TournamentFinished,
    TournamentStarted,
)

LONGEST_OPEN_MS = 90 * 24 * 3600 * 1000
"""For one with no `starts_at`."""

Pairs = list[tuple[str, ...]]
"""A round: two players for each game, the first to throw first, and one for a bye."""


class Tournament(Struct):
    """A tournament's state. If it has no history, the tournament does not exist yet."""

    id: str
    history: list[Event] = []
    status: TournamentStatus = "open"
    players: dict[str, bool] = {}
    """Whether each has stayed. They are in the order of joining, and later in that of seeding."""
    joins: dict[str, int] = {}
    """How often each has joined."""
    planned_rounds: int = 0
    """0 until the players are seeded."""
    rounds: list[list[Pairing]] = []
    playing: dict[str, Pairing] = {}
    results: dict[str, GameDecided] = {}
    """By game."""
    edition: int = EDITION

    @property
    def created(self) -> TournamentCreated:
        first = self.history[0]
        assert isinstance(first, TournamentCreated)
        return first

    @property
    def terms(self) -> Terms:
        return self.created.terms

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def staying(self) -> list[str]:
        return [player for player, has_stayed in self.players.items() if has_stayed]

    @property
    def is_first_edition(self) -> bool:
        return self.edition == 1

    @property
    def have_played(self) -> set[str]:
        """The players who have thrown the dice in a decided game."""
        return {
            players[place]
            for pairings in self.rounds
            for players, game in pairings
            if game and game in self.results
            for place, seat in enumerate(self.results[game].seats)
            if seat.played
        }

    def won_by(self, player: str | None) -> tuple[str, ...]:
        return tuple(game for game, one in self.results.items() if player and one.winner == player)

    @property
    def due_at(self) -> int | None:
        """When the server has to start it, give it up, or pair its next round."""
        if self.status == "open":
            return self.terms.starts_at or self.created.at + LONGEST_OPEN_MS
        return None if self.ended or self.playing else self.history[-1].at


def fold(tournament_id: str, events: Iterable[Event]) -> Tournament:
    tournament = Tournament(tournament_id)
    for event in events:
        evolve(tournament, event)
    return tournament


def evolve(tournament: Tournament, event: Event) -> None:
    match event:
        case GameDecided():
            del tournament.playing[event.game]
            tournament.results[event.game] = event
        case PlayerJoined():
            tournament.players[event.player] = True
            tournament.joins[event.player] = tournament.joins.get(event.player, 0) + 1
        case PlayerLeft() if tournament.planned_rounds:
            tournament.players[event.player] = False
        case PlayerLeft():
            del tournament.players[event.player]
        case TournamentStarted():
            tournament.status = "playing"
        case PlayersSeeded():
            tournament.players = dict.fromkeys(event.seeds, True)
            tournament.planned_rounds, tournament.edition = event.rounds, event.edition
        case RoundStarted():
            tournament.rounds.append([])
            _add_to_round(tournament, event.pairings)
        case TieReplayed():
            _add_to_round(tournament, [event.pairing])
        case TournamentFinished():
            tournament.status = "finished"
        case TournamentCancelled():
            tournament.status = "cancelled"
    tournament.history.append(event)


def _add_to_round(tournament: Tournament, pairings: Iterable[Pairing]) -> None:
    for pairing in pairings:
        tournament.rounds[-1].append(pairing)
        if pairing.game:
            tournament.playing[pairing.game] = pairing
