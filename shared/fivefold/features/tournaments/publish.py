"""The public form of a tournament and its events."""

from collections.abc import Mapping
from itertools import pairwise

from msgspec.structs import asdict

from fivefold import times
from fivefold.api import tournaments as api
from fivefold.api.views import Player
from fivefold.features.tournaments import events, formats, standings
from fivefold.features.tournaments.scores import Voids, disqualified, winner_of
from fivefold.features.tournaments.state import Tournament


def public_event(
    tournament: str, version: int, event: events.Event, name: str = ""
) -> api.TournamentEvent:
    """Gives an event's public form. Only the first needs the tournament's `name`."""
    head = (tournament, version, times.to_text(event.at))
    match event:
        case events.TournamentCreated(terms=terms):
            _, rules, kind, seconds, rounds, starts_at = terms
            return api.TournamentCreated(
                *head, event.organiser, name, rules, kind, seconds, rounds, _time(starts_at)
            )
        case events.PlayerJoined():
            return api.PlayerJoined(*head, event.player)
        case events.PlayerLeft():
            return api.PlayerLeft(*head, event.player, event.barred, event.absent)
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
    *,
    status: api.TournamentStatus,
    entrants: int,
    name: str,
    organiser: Player,
    winner: Player | None,
) -> api.TournamentSummary:
    return api.TournamentSummary(
        id=tournament,
        name=name,
        status=status,
        rules=created.terms.rules,
        format=created.terms.format,
        turn_seconds=created.terms.turn_seconds,
        organiser=organiser,
        created_at=times.to_text(created.at),
        starts_at=_time(created.terms.starts_at),
        entrants=entrants,
        winner=winner,
    )


def view(
    tournament: Tournament, players: Mapping[str, Player], voids: Voids, name: str
) -> api.Tournament:
    created, last = tournament.created, tournament.history[-1]
    brief = summary(
        tournament.id,
        created,
        status=tournament.status,
        entrants=len(tournament.players),
        name=name,
        organiser=players[created.organiser],
        winner=players.get(standings.champion(tournament, voids) or ""),
    )
    return api.Tournament(
        **asdict(brief),
        version=len(tournament.history),
        planned_rounds=tournament.planned_rounds or created.terms.rounds,
        ending=last.ending if isinstance(last, events.Ending) else None,
        rounds=[[_played(tournament, one, voids) for one in some] for some in tournament.rounds],
        standings=_standings(tournament, players, voids),
        tie_breaks=standings.order_of(tournament),
    )


def _played(tournament: Tournament, pairing: events.Pairing, voids: Voids) -> api.PlayedPairing:
    players, game = pairing
    if game is None:
        return api.PlayedPairing(players, None, decided=True, winner=players[0], voided=False)
    if not (result := tournament.results.get(game)):
        return api.PlayedPairing(players, game, decided=False, winner=None, voided=False)
    void = voids.get(game, ())
    return api.PlayedPairing(
        players,
        game,
        decided=True,
        winner=winner_of(tournament, game, players, voids),
        voided=len(void) == len(players),
        disqualified=next(iter(void)) if len(void) == 1 else None,
        totals=[seat.total for seat in result.seats] or None,
        ending=_ending(result.seats) if result.seats else None,
    )


def _ending(seats: tuple[events.Seat, ...]) -> api.GameEnding:
    if any(seat.is_absent for seat in seats):
        return "absent"
    return next((seat.left for seat in seats if seat.left), "complete")


def _standings(
    tournament: Tournament, players: Mapping[str, Player], voids: Voids
) -> list[api.Standing]:
    scores, why_out = standings.ranked(tournament, voids), _why_out(tournament, voids)
    have_played = tournament.have_played
    ahead_on = {
        one.player: standings.tie_break_between(tournament, one, below)
        for one, below in pairwise(scores if tournament.rounds else [])
    }
    return [
        api.Standing(
            rank=rank,
            player=players[one.player],
            points=one.points,
            buchholz=one.buchholz,
            sonneborn_berger=one.sonneborn_berger,
            wins=one.wins,
            out=one.player in why_out,
            why_out=why_out.get(one.player),
            played=None if tournament.is_first_edition else one.player in have_played,
            ahead_on=ahead_on.get(one.player),
        )
        for rank, one in enumerate(scores, 1)
    ]


def _why_out(tournament: Tournament, voids: Voids) -> dict[str, api.WhyOut]:
    still_in = {*formats.contenders(tournament), standings.champion(tournament, voids)}
    why: dict[str, api.WhyOut] = {
        one: "beaten" for one in tournament.staying if one not in still_in
    }
    for event in tournament.history:
        if isinstance(event, events.PlayerLeft) and not tournament.players.get(event.player, True):
            why[event.player] = "absent" if event.absent else "removed" if event.barred else "left"
    return why | dict.fromkeys(disqualified(voids), "disqualified")


def _time(at: int | None) -> str | None:
    return None if at is None else times.to_text(at)
