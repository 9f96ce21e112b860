"""Checks a game by playing it again through `decide`, and comparing every event."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import get_args

import msgspec
from msgspec import Struct

from fivefold import dice
from fivefold.api import events as api
from fivefold.api.problems import Refusal
from fivefold.features.games import commands, events
from fivefold.features.games.clocks import Uptime
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import Event
from fivefold.features.games.publish import public_event, public_events, stored_event
from fivefold.features.games.state import Game, evolve, rules_of
from fivefold.rules import RULES, RuleSet

_ENTROPY = re.compile(r"[0-9a-fA-F]{0,64}")
_NO_SENSE = (ValueError, msgspec.DecodeError, LookupError, OverflowError)
_REVEALING = frozenset(get_args(events.Revealing))
_TURN_ENDS = (events.BoxScored, events.Departure)
_FIRST = "GameStarted, ChallengeSent or PlayersPaired"


class Finding(Struct, frozen=True, omit_defaults=True):
    """One thing that is not as it should be. `line` is set when it is in a file."""

    game: str | None
    version: int | None
    check: str
    expected: str
    found: str
    line: int | None = None

    def __str__(self) -> str:
        places = {"line": self.line, "game": self.game, "version": self.version}
        place = ", ".join(f"{name} {value}" for name, value in places.items() if value) or "store"
        return f"{place}: {self.check}: expected {self.expected}, found {self.found}"


def check_history(game_id: str, history: Sequence[Event], live_seed: bytes = b"") -> list[Finding]:
    """What is wrong with the first faulty event; later ones would only echo it."""
    game = Game(game_id)
    seeds = _seeds(history, live_seed)
    seed = next(seeds)
    due: list[Event] = []
    for version, event in enumerate(history, 1):
        try:
            due = due or _replay(game, event, seed)
            if version == 1 or type(event) is events.DiceReseeded:
                if game.history:
                    seed = next(seeds)
                _check_seed(event, seed)
            expected = due.pop(0)
            if expected != event:
                expected = msgspec.structs.replace(
                    expected, idempotency_hash=event.idempotency_hash
                )
                if findings := _compare_stored(game, expected, event):
                    return findings
        except _Fault as fault:
            return [Finding(game_id, version, *fault.args)]
        except Refusal as refusal:
            found = f"{type(event).__name__}, which is refused ({refusal})"
            return [Finding(game_id, version, "move", "a legal move", found)]
        except _NO_SENSE:
            return [Finding(game_id, version, "event", "values in range", _show(event))]
        evolve(game, event)
    if due:
        return [Finding(game_id, game.version + 1, "type", type(due[0]).__name__, "nothing")]
    return []


def check_finished(
    game: str, public: Sequence[api.Event], known: Mapping[str, RuleSet] = RULES
) -> list[Finding]:
    """Checks a finished game from its public events, and from its rule set among `known`."""
    first = public[0] if public else None
    if not isinstance(first, api.Opening):
        return [Finding(game, 1, "type", _FIRST, _name(first))]
    history: list[Event] = []
    for version, event in enumerate(public, 1):
        if event.version != version:
            return [Finding(game, version, "version", str(version), str(event.version))]
        try:
            history.append(stored_event(event, first.players))
            again = public_event(game, first, version, history[-1])
        except _NO_SENSE:
            return [Finding(game, version, "event", "values in range", _show(event))]
        if again != event:
            return _compare(game, version, again, event)
    if not any(isinstance(event, events.GameFinished) for event in history):
        found = "nothing, so the game is still open or its end is cut off"
        return [Finding(game, len(public) + 1, "type", "events up to GameFinished", found)]
    if isinstance(history[0], events.ChallengeSent):
        # The public form does not say whether the server keeps the clock, so it may have.
        history[0] = msgspec.structs.replace(history[0], auto_claim=True)
    if isinstance(opening := history[0], events.First) and first.rules in known:
        terms = opening.terms or events.Terms("solo" if len(first.players) == 1 else "challenge")
        terms = msgspec.structs.replace(terms, scoring=known[first.rules].packed)
        history[0] = msgspec.structs.replace(opening, terms=terms)
    return check_history(game, history)


def thrown_faces(history: Sequence[Event]) -> list[int]:
    """Every die as it was thrown; a held die is not thrown again."""
    faces: list[int] = []
    hold: events.DiceHeld | None = None
    for event in history:
        if type(event) is events.DiceRolled:
            thrown = list(event.dice)
            if hold:
                for place in reversed(hold.positions):
                    del thrown[place]
            faces += thrown
        elif type(event) is events.DiceHeld:
            hold = event
        elif hold and isinstance(event, _TURN_ENDS) and event.seat == hold.seat:
            hold = None
    return faces


class _Fault(Exception):
    """Its arguments are the check's name, what was expected and what was found."""


def _seeds(history: Sequence[Event], live_seed: bytes) -> Iterator[bytes]:
    """The game's seeds in the order of use: those revealed, then the one in force."""
    for event in history:
        # An `isinstance` that fails is slow, and nearly all would.
        if type(event) in _REVEALING and isinstance(event, events.Revealing):
            yield event.seed
    yield live_seed


def _check_seed(event: Event, seed: bytes) -> None:
    assert isinstance(event, events.Opening | events.DiceReseeded)
    if dice.commitment(seed) != event.commitment:
        found = f"a seed with SHA-256 {dice.commitment(seed).hex()}" if seed else "no seed"
        raise _Fault("seed", f"a seed with SHA-256 {event.commitment.hex()}", found)


def _replay(game: Game, event: Event, seed: bytes) -> list[Event]:
    """Asks for the command that this event claims to come from."""
    context = Context("", event.at, seed, event.idempotency_hash)
    if game.history and (move := _move_behind(game, event)):
        context.player = game.players[move[0]]
        return decide(game, move[1], context)
    command = _command_behind(game, event)
    if isinstance(event, events.Opening):
        context.player = event.players[0]
    elif isinstance(event, events.DiceReseeded):
        context.next_commitment = event.commitment
    elif isinstance(event, events.TurnTimedOut):
        context.uptime = Uptime(seen=event.at)
    return decide(game, command, context)


def _move_behind(game: Game, event: Event) -> tuple[int, commands.Command] | None:
    """Returns the seat and the move that gave this event."""
    if type(event) is events.DiceRolled:
        entropy = events.unpack_entropy(event.entropy)
        if not _ENTROPY.fullmatch(entropy):
            raise ValueError(event)
        return event.seat, commands.Roll(entropy)
    if type(event) is events.DiceHeld:
        if event.positions == game.held:
            raise _Fault("positions", "a change of hold", "the same dice held again")
        return event.seat, _hold_of(event.positions)
    if type(event) is events.BoxScored:
        return event.seat, commands.Score(event.box, True)
    if isinstance(event, events.ChallengeAccepted):
        return event.seat, commands.Accept()
    if isinstance(event, events.ChallengeDeclined):
        return event.seat, commands.Decline()
    if isinstance(event, events.PlayerRemoved):
        return event.seat, commands.Remove()
    if not isinstance(event, events.PlayerForfeited):
        return None
    if event.claimed_by is None:
        return event.seat, commands.Forfeit()
    return event.claimed_by, commands.Claim()


@lru_cache(64)
def _hold_of(positions: tuple[int, ...]) -> commands.Hold:
    return commands.Hold(tuple(place for place in range(5) if place in positions))


def _command_behind(game: Game, event: Event) -> commands.Command:
    if not game.history:
        if not isinstance(event, events.First):
            raise _Fault("type", _FIRST, _name(event))
        seats = len(event.players)
        if rules_of(event).id != event.rules or seats > 4 or len(set(event.players)) < seats:
            raise ValueError(event)
        expires_at = event.expires_at if isinstance(event, events.ChallengeSent) else None
        return commands.Open(
            event.rules,
            event.players[1:],
            event.practice,
            event.turn_seconds,
            expires_in=expires_at and (expires_at - event.at) // 1000,
            auto_claim=not isinstance(event, events.GameStarted) and event.auto_claim,
            terms=event.terms,
        )
    if isinstance(event, events.ChallengeExpired | events.TurnTimedOut):
        return commands.Expire()
    if isinstance(event, events.DiceReseeded):
        return commands.Reseed()
    raise _Fault("type", "a move", _name(event))


def _compare_stored(game: Game, expected: Event, found: Event) -> list[Finding]:
    if expected == found:
        return []
    wanted, there = (
        public_events(game.id, [*game.history, event], after=game.version)[0]
        for event in (expected, found)
    )
    return _compare(game.id, game.version + 1, wanted, there) or [
        Finding(game.id, game.version + 1, "event", _show(expected), _show(found))
    ]


def _compare(game: str, version: int, expected: api.Event, found: api.Event) -> list[Finding]:
    if type(expected) is not type(found):
        return [Finding(game, version, "type", _name(expected), _name(found))]
    return [
        Finding(game, version, field, _show(getattr(expected, field)), _show(getattr(found, field)))
        for field in expected.__struct_fields__
        if getattr(expected, field) != getattr(found, field)
    ]


def _name(event: object) -> str:
    return "nothing" if event is None else type(event).__name__


def _show(value: object) -> str:
    return msgspec.json.encode(value).decode()
