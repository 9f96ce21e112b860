"""The rules of a tournament: a command becomes events, or a refusal."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.api.tournaments import Ending
from fivefold.features.tournaments import formats, standings
from fivefold.features.tournaments.commands import (
    Advance,
    Cancel,
    Command,
    Create,
    Join,
    Leave,
    Report,
    Start,
)
from fivefold.features.tournaments.events import (
    EDITION,
    Event,
    GameDecided,
    Pairing,
    PlayerJoined,
    PlayerLeft,
    PlayersSeeded,
    RoundStarted,
    TieReplayed,
    TournamentCancelled,
    TournamentCreated,
    TournamentFinished,
    TournamentStarted,
)
from fivefold.features.tournaments.formats import FORMATS
from fivefold.features.tournaments.state import Tournament, fold

_LATEST_START_MS = 366 * 24 * 3600 * 1000
_CLOCK_DOUBT_MS = 60_000
_MOST_OVERDUE_MS = 24 * 3600 * 1000
_MOST_JOINS = 5
_NAMESPACE = b"tournament"
"""That of its games' ids. No client's key can give one."""


class Context(Struct):
    player: str
    now: int
    partitions: int
    idempotency_hash: bytes = b""
    edition: int = EDITION
    """Only an audit gives another, for a tournament that was seeded under it."""


def decide(tournament: Tournament, command: Command, context: Context) -> list[Event]:
    """What has happened already gives no event."""
    if not tournament.history and not isinstance(command, Create):
        raise no_such("tournament")
    at = max(context.now, tournament.history[-1].at if tournament.history else 0)
    events = _events(tournament, command, context, at)
    first = [replace(event, idempotency_hash=context.idempotency_hash) for event in events[:1]]
    return first + events[1:]


def advance(tournament: Tournament, ratings: Mapping[str, float]) -> Advance:
    """The command for the next round. It can take a while, so the worker does not run this."""
    version = len(tournament.history)
    if tournament.planned_rounds:
        return Advance(version, {}, tuple(formats.next_round(tournament)))
    seeded = fold(tournament.id, [*tournament.history, _seeding(tournament, ratings, 0, EDITION)])
    return Advance(version, dict(ratings), tuple(formats.next_round(seeded)))


def _events(tournament: Tournament, command: Command, context: Context, at: int) -> list[Event]:
    match command:
        case Create():
            return _create(tournament, command, context.player, at)
        case Join():
            return _join(tournament, context.player, at)
        case Leave() if not tournament.ended and tournament.players.get(context.player):
            is_in = context.player in formats.contenders(tournament)
            return [PlayerLeft(at, b"", context.player, command.barred)] if is_in else []
        case Start():
            return _start(tournament, context.player, at)
        case Cancel():
            return _cancel(tournament, context.player, at)
        case Report() if not tournament.ended and command.game in tournament.playing:
            return _report(tournament, command, context, at)
        case Advance() if tournament.status == "playing" and not tournament.playing:
            is_fresh = command.version == len(tournament.history)
            return _advance(tournament, command, context, at) if is_fresh else []
    return []


def _create(tournament: Tournament, command: Create, organiser: str, at: int) -> list[Event]:
    terms = command.terms
    if tournament.history:
        raise Refusal("version_conflict", "The tournament exists already.")
    if terms.rounds and terms.format != "swiss":
        raise invalid("rounds", "is only for a Swiss; other formats have as many as they need")
    if (
        terms.starts_at is not None
        and not -_CLOCK_DOUBT_MS < terms.starts_at - at < _LATEST_START_MS
    ):
        raise invalid("starts_at", "must lie within the next 366 days")
    return [TournamentCreated(at, b"", organiser, terms._replace(name=""))]


def _join(tournament: Tournament, player: str, at: int) -> list[Event]:
    if tournament.players.get(player) and not tournament.ended:
        return []
    if tournament.status != "open":
        raise Refusal("not_open", f"The tournament is {tournament.status}, so nobody can join.")
    if tournament.joins.get(player, 0) >= _MOST_JOINS:
        raise Refusal("forbidden", f"You have left it {_MOST_JOINS} times, and cannot join again.")
    if len(tournament.players) >= (most := FORMATS[tournament.terms.format].most_players):
        raise Refusal("tournament_full", f"This format takes {most:,} players, and has them.")
    return [PlayerJoined(at, b"", player)]


def _start(tournament: Tournament, player: str, at: int) -> list[Event]:
    _check_organiser(tournament, player)
    if tournament.status == "cancelled" and player:
        raise Refusal("not_open", "The tournament is cancelled.")
    if tournament.status != "open" or not (player or at >= (tournament.due_at or 0)):
        return []
    starts_at = tournament.terms.starts_at
    if not player and starts_at is None:
        return [_cancelled(tournament, "expired", at)]
    if len(tournament.players) < 2:
        if player:
            detail = "A tournament needs two players. Organising is not joining."
            raise Refusal("too_few_players", detail)
        return [_cancelled(tournament, "too_few_players", at)]
    # The site was stopped, and nobody is waiting any more.
    if not player and starts_at and at > starts_at + _MOST_OVERDUE_MS:
        return [_cancelled(tournament, "expired", at)]
    return [TournamentStarted(at, b"")]


def _cancel(tournament: Tournament, player: str, at: int) -> list[Event]:
    _check_organiser(tournament, player)
    if tournament.status == "finished":
        raise Refusal("not_open", "The tournament has finished.")
    ending: Ending = "organiser" if player else "operator"
    return [] if tournament.ended else [_cancelled(tournament, ending, at)]


def _cancelled(tournament: Tournament, ending: Ending, at: int) -> TournamentCancelled:
    told = set(formats.contenders(tournament))
    if ending == "organiser":
        told.discard(tournament.created.organiser)
    return TournamentCancelled(at, b"", ending, tuple(sorted(told)))


def _check_organiser(tournament: Tournament, player: str) -> None:
    if player not in ("", tournament.created.organiser):
        raise Refusal("forbidden", "Only its organiser can start or cancel a tournament.")


def _report(tournament: Tournament, command: Report, context: Context, at: int) -> list[Event]:
    players = tournament.playing[command.game].players
    if command.winner not in (None, *players):
        raise invalid("winner", "did not play that game")
    events: list[Event] = [GameDecided(at, b"", command.game, command.winner, command.seats)]
    for player, seat in zip(players, command.seats, strict=False):
        if seat.is_absent and tournament.players[player] and not tournament.is_first_edition:
            events.append(PlayerLeft(at, b"", player, barred=False, absent=True))
    is_open_tie = command.winner is None and all(tournament.players[one] for one in players)
    if is_open_tie and tournament.terms.format == "knockout":
        events.append(TieReplayed(at, b"", _pairing(players[::-1], command.game, context)))
    return events


def _advance(tournament: Tournament, command: Advance, context: Context, at: int) -> list[Event]:
    events: list[Event] = []
    if not tournament.planned_rounds:
        if not command.pairs:
            return [_cancelled(tournament, "too_few_players", at)]
        events.append(_seeding(tournament, command.ratings, at, context.edition))
    if not command.pairs:
        return [_finish(tournament, at)]
    number = len(tournament.rounds) + 1
    pairings = (_pairing(pair, f"{tournament.id} {number}", context) for pair in command.pairs)
    return [*events, RoundStarted(at, b"", number, tuple(pairings))]


def _seeding(
    tournament: Tournament, ratings: Mapping[str, float], at: int, edition: int
) -> PlayersSeeded:
    """The higher rating first, and then whoever joined earlier."""
    seeds, terms = (
        tuple(sorted(tournament.players, key=lambda one: -ratings[one])),
        tournament.terms,
    )
    rounds = FORMATS[terms.format].rounds_for(len(seeds), terms.rounds)
    return PlayersSeeded(at, b"", seeds, tuple(ratings[one] for one in seeds), rounds, edition)


def _pairing(players: tuple[str, ...], key: str, context: Context) -> Pairing:
    if len(players) == 1:
        return Pairing(players, None)
    game = ids.game_id(players[0], players[1:], key, context.partitions, _NAMESPACE)
    return Pairing(players, game)


def _finish(tournament: Tournament, at: int) -> TournamentFinished:
    winner = standings.best_left(tournament)
    is_complete = len(tournament.rounds) == tournament.planned_rounds
    return TournamentFinished(
        at, b"", "complete" if is_complete else "too_few_players", winner, tournament.won_by(winner)
    )
