"""Replays a tournament through its rules, and holds each round against its format."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from fivefold.api.problems import Refusal
from fivefold.features.tournaments import commands, events, formats
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.scores import scores_of
from fivefold.features.tournaments.state import Pairs, Tournament, evolve

Fault = tuple[int, str, str]
"""A version, what was expected, and what was found."""


def check_history(
    tournament_id: str, history: Sequence[events.Event], partitions: int
) -> Fault | None:
    """The first fault, since later ones would echo it."""
    tournament = Tournament(tournament_id)
    while (done := len(tournament.history)) < len(history):
        event = history[done]
        try:
            player, command = _command_behind(tournament, history[done : done + 2])
            edition = event.edition if isinstance(event, events.PlayersSeeded) else events.EDITION
            context = Context(player, event.at, partitions, event.idempotency_hash, edition)
            due = [_as_stored(one, event) for one in decide(tournament, command, context)]
            if not due or due != list(history[done : done + len(due)]):
                return done + 1, _brief(due or "no such event"), _brief(event)
            for one in due:
                if isinstance(command, commands.Advance) and one is due[-1]:
                    for broken in _broken_rules(tournament, list(command.pairs)):
                        return len(tournament.history) + 1, broken, _brief(one)
                evolve(tournament, one)
        except (Refusal, LookupError, ValueError, AssertionError) as error:
            return done + 1, "an event that the rules allow", f"{_brief(event)} ({error})"
    return None


def _as_stored(due: events.Event, stored: events.Event) -> events.Event:
    """Before format 3 an event held the name, and nobody was told of a cancellation."""
    match due, stored:
        case events.TournamentCreated(), events.TournamentCreated():
            return replace(due, terms=due.terms._replace(name=stored.terms.name))
        case events.TournamentCancelled(), events.TournamentCancelled(told=()):
            return replace(due, told=())
    return due


def _command_behind(
    tournament: Tournament, following: Sequence[events.Event]
) -> tuple[str, commands.Command]:
    event, version = following[0], len(tournament.history)
    match event:
        case events.TournamentCreated():
            return event.organiser, commands.Create(event.terms)
        case events.PlayerJoined():
            return event.player, commands.Join()
        case events.PlayerLeft():
            return event.player, commands.Leave(event.barred)
        case events.GameDecided():
            return "", commands.Report(event.game, event.winner, event.seats)
        case events.TournamentStarted():
            return tournament.created.organiser, commands.Start()
        case events.TournamentCancelled(ending="organiser" | "operator"):
            return tournament.created.organiser * (event.ending == "organiser"), commands.Cancel()
        case events.TournamentCancelled() if tournament.status == "open":
            return "", commands.Start()
    ratings = {}
    if isinstance(event, events.PlayersSeeded):
        ratings, event = dict(zip(event.seeds, event.ratings, strict=True)), following[-1]
    pairings = event.pairings if isinstance(event, events.RoundStarted) else ()
    return "", commands.Advance(version, ratings, tuple(one.players for one in pairings))


def _broken_rules(tournament: Tournament, pairs: Pairs) -> Iterator[str]:
    if not tournament.planned_rounds:
        if len(tournament.players) > 1:
            yield "a first round"
        return
    due = formats.next_round(tournament)
    if tournament.terms.format != "swiss" or not (pairs and due):
        if pairs != due:
            yield _brief(f"the round {due}" if due else "the end")
        return
    # Several Swiss rounds can be equally good, so this asks for one that is as good as `due`.
    scores = scores_of(tournament)

    def gaps(round: Pairs) -> float:
        last = min(scores[one].points for one in tournament.staying)
        points = ([*(scores[one].points for one in pair), last][:2] for pair in round)
        return sum((one - other) ** 2 for one, other in points)

    def byes(round: Pairs) -> list[int]:
        return [scores[pair[0]].byes for pair in round if len(pair) != 2]

    games = [pair for pair in pairs if len(pair) == 2]
    if sorted(chain(*pairs)) != sorted(tournament.staying):
        yield "each player who has stayed, once"
    if any(other in dict(scores[one].met) for one, other in games):
        yield "no pair that has met"
    if len(byes(pairs)) != len(byes(due)) or byes(pairs) > byes(due):
        yield "a bye only for an odd player out, who has had as few as any who could take it"
    if not tournament.is_first_edition and any(len(one) == 1 and one not in due for one in pairs):
        yield "a bye for the lowest who can take it"
    if gaps(pairs) > gaps(due):
        yield "pairs whose scores are as near as can be"
    if any(scores[one].lead > scores[other].lead for one, other in games):
        yield "the first throw for whoever has had it less often"


def _brief(thing: object) -> str:
    return str(thing)[:300]
