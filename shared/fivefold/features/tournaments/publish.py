"""The public form of a tournament and its events."""

from collections.abc import Container, Mapping

from msgspec.structs import asdict

from fivefold import times
from fivefold.api import tournaments as api
from fivefold.api.views import Player
from fivefold.features.tournaments import events, formats
from fivefold.features.tournaments.scores import ranked
from fivefold.features.tournaments.state import Tournament


def public_event(
    tournament: str, version: int, event: events.Event, new_name: str | None = None
) -> api.TournamentEvent:
    """Gives an event's public form. An operator's `new_name` replaces the first one everywhere."""
    head = (tournament, version, times.to_text(event.at))
    match event:
        case events.TournamentCreated(terms=terms):
            name, rules, kind, seconds, rounds, starts_at = terms
            title = (event.organiser, new_name or name)
            return api.TournamentCreated(
                *head, *title, rules, kind, seconds, rounds, _time(starts_at)
            )
        case events.PlayerJoined():
            return api.PlayerJoined(*head, event.player)
        case events.PlayerLeft():
            return api.PlayerLeft(*head, event.player, event.barred)
        case events.TournamentStarted():
            return api.TournamentStarted(*head)
        case events.PlayersSeeded():
            return api.PlayersSeeded(*head, event.seeds, event.ratings, event.rounds)
        case events.RoundStarted():
            return api.RoundStarted(*head, event.round, [api.Pairing(*p) for p in event.pairings])
        case events.GameDecided():
            return api.GameDecided(*head, event.game, event.winner)
        case events.TieReplayed():
            return api.TieReplayed(*head, api.Pairing(*event.pairing))
        case events.TournamentFinished():
            return api.TournamentFinished(*head, event.ending, event.winner)
        case events.TournamentCancelled():
            return api.TournamentCancelled(*head, event.ending)


def summary(
    tournament: str,
    created: events.TournamentCreated,
    status: api.TournamentStatus,
    entrants: int,
    new_name: str | None,
    organiser: Player,
) -> api.TournamentSummary:
    name, rules, kind, seconds, _, starts_at = created.terms
    when = (times.to_text(created.at), _time(starts_at))
    return api.TournamentSummary(
        tournament, new_name or name, status, rules, kind, seconds, organiser, *when, entrants
    )


def view(
    tournament: Tournament,
    players: Mapping[str, Player],
    voided: Container[str],
    new_name: str | None,
) -> api.Tournament:
    created, last, winners = tournament.created, tournament.history[-1], tournament.winners
    organiser, entrants = players[created.organiser], len(tournament.players)
    contenders, winner = set(formats.contenders(tournament)), None
    if isinstance(last, events.TournamentFinished) and not any(g in voided for g in last.wins):
        winner = players.get(last.winner or "")

    def played(pairing: events.Pairing) -> api.PlayedPairing:
        pair, game = pairing
        if game is None:
            return api.PlayedPairing(pair, None, True, pair[0], False)
        return api.PlayedPairing(pair, game, game in winners, winners.get(game), game in voided)

    return api.Tournament(
        **asdict(summary(tournament.id, created, tournament.status, entrants, new_name, organiser)),
        version=len(tournament.history),
        planned_rounds=tournament.planned_rounds or created.terms.rounds,
        ending=last.ending if isinstance(last, events.Ending) else None,
        winner=winner,
        rounds=[list(map(played, pairings)) for pairings in tournament.rounds],
        standings=[
            api.Standing(
                rank=rank,
                player=players[one.player],
                points=one.points,
                buchholz=one.buchholz,
                sonneborn_berger=one.sonneborn_berger,
                wins=one.wins,
                out=one.player not in contenders,
            )
            for rank, one in enumerate(ranked(tournament, voided), 1)
        ],
    )


def _time(at: int | None) -> str | None:
    return None if at is None else times.to_text(at)
