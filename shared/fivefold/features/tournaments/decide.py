"""The rules of a tournament: a command becomes events, or a refusal."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.features.tournaments import formats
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
from fivefold.features.tournaments.scores import ranked
from fivefold.features.tournaments.state import Tournament, fold

_LATEST_START_MS = 366 * 24 * 3600 * 1000
_CLOCK_DOUBT_MS = 60_000
_MOST_JOINS = 5
_NAMESPACE = b"tournament"
"""That of its games' ids. No client's key can give one."""


class Context(Struct):
    player: str
    now: int
    partitions: int
    idempotency_hash: bytes = b""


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
    seeded = fold(tournament.id, [*tournament.history, _seeding(tournament, ratings, 0)])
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
    return [TournamentCreated(at, b"", organiser, terms)]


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
    if not player and tournament.terms.starts_at is None:
        return [TournamentCancelled(at, b"", "expired")]
    if len(tournament.players) >= 2:
        return [TournamentStarted(at, b"")]
    if player:
        raise Refusal(
            "too_few_players", "A tournament needs two players. Organising is not joining."
        )
    return [TournamentCancelled(at, b"", "too_few_players")]


def _cancel(tournament: Tournament, player: str, at: int) -> list[Event]:
    _check_organiser(tournament, player)
    if tournament.status == "finished":
        raise Refusal("not_open", "The tournament has finished.")
    return (
        []
        if tournament.ended
        else [TournamentCancelled(at, b"", "organiser" if player else "operator")]
    )


def _check_organiser(tournament: Tournament, player: str) -> None:
    if player not in ("", tournament.created.organiser):
        raise Refusal("forbidden", "Only its organiser can start or cancel a tournament.")


def _report(tournament: Tournament, command: Report, context: Context, at: int) -> list[Event]:
    players = tournament.playing[command.game].players
    if command.winner not in (None, *players):
        raise invalid("winner", "did not play that game")
    events: list[Event] = [GameDecided(at, b"", command.game, command.winner)]
    is_open_tie = command.winner is None and all(tournament.players[one] for one in players)
    if is_open_tie and tournament.terms.format == "knockout":
        events.append(TieReplayed(at, b"", _pairing(players[::-1], command.game, context)))
    return events


def _advance(tournament: Tournament, command: Advance, context: Context, at: int) -> list[Event]:
    events: list[Event] = []
    if not tournament.planned_rounds:
        if not command.pairs:
            return [TournamentCancelled(at, b"", "too_few_players")]
        events.append(_seeding(tournament, command.ratings, at))
    if not command.pairs:
        return [_finish(tournament, at)]
    number = len(tournament.rounds) + 1
    pairings = (_pairing(pair, f"{tournament.id} {number}", context) for pair in command.pairs)
    return [*events, RoundStarted(at, b"", number, tuple(pairings))]


def _seeding(tournament: Tournament, ratings: Mapping[str, float], at: int) -> PlayersSeeded:
    """The higher rating first, and then whoever joined earlier."""
    seeds, terms = (
        tuple(sorted(tournament.players, key=lambda one: -ratings[one])),
        tournament.terms,
    )
    rounds = FORMATS[terms.format].rounds_for(len(seeds), terms.rounds)
    return PlayersSeeded(at, b"", seeds, tuple(ratings[one] for one in seeds), rounds)


def _pairing(players: tuple[str, ...], key: str, context: Context) -> Pairing:
    if len(players) == 1:
        return Pairing(players, None)
    game = ids.game_id(players[0], players[1:], key, context.partitions, _NAMESPACE)
    return Pairing(players, game)


def _finish(tournament: Tournament, at: int) -> TournamentFinished:
    contenders = set(formats.contenders(tournament))
    winner = next((one.player for one in ranked(tournament) if one.player in contenders), None)
    wins = tuple(game for game, won_by in tournament.winners.items() if winner and won_by == winner)
    is_complete = len(tournament.rounds) == tournament.planned_rounds
    return TournamentFinished(
        at, b"", "complete" if is_complete else "too_few_players", winner, wins
    )
