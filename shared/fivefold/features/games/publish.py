"""The public form of games and their events, and the way back from it."""

import hashlib
from collections.abc import Sequence
from typing import Protocol

import msgspec

from fivefold import times
from fivefold.api import events as api
from fivefold.api import views
from fivefold.features.games import events as stored
from fivefold.features.games import rated
from fivefold.features.games.clocks import Outage
from fivefold.features.games.conduct import conduct_in
from fivefold.features.games.silence import silence_ends
from fivefold.features.games.state import Game

# Events hold only ASCII text and small integers, for which this is RFC 8785.
_CANONICAL = msgspec.json.Encoder(order="sorted")


class GameHeader(Protocol):
    """What a stored event leaves out, because its game's first event has it."""

    @property
    def players(self) -> Sequence[str]: ...
    @property
    def rules(self) -> str: ...
    @property
    def practice(self) -> bool: ...


def public_event(game: str, header: GameHeader, version: int, event: stored.Event) -> api.Event:
    at, players = times.to_text(event.at), header.players
    if type(event) is stored.DiceRolled:
        entropy = stored.unpack_entropy(event.entropy)
        return api.DiceRolled(
            game, version, at, players[event.seat], event.throw, entropy, event.dice
        )
    if type(event) is stored.DiceHeld:
        return api.DiceHeld(game, version, at, players[event.seat], event.positions)
    if type(event) is stored.BoxScored:
        points = (event.points, event.upper_bonus, event.extra_bonus)
        return api.BoxScored(game, version, at, players[event.seat], event.box, *points)
    if isinstance(event, stored.Opening):
        terms = (event.rules, event.players, event.practice, event.turn_seconds)
        if isinstance(event, stored.PlayersPaired):
            source = (event.terms.origin, event.terms.tournament)
            return api.PlayersPaired(game, version, at, *terms, event.commitment.hex(), *source)
        opening = api.GameStarted if isinstance(event, stored.GameStarted) else api.ChallengeSent
        return opening(game, version, at, *terms, event.commitment.hex())
    if isinstance(event, stored.ChallengeAccepted):
        return api.ChallengeAccepted(game, version, at, players[event.seat])
    if isinstance(event, stored.ChallengeDeclined):
        return api.ChallengeDeclined(game, version, at, players[event.seat])
    if isinstance(event, stored.ChallengeExpired):
        return api.ChallengeExpired(game, version, at)
    if isinstance(event, stored.TurnTimedOut):
        return api.TurnTimedOut(game, version, at, players[event.seat])
    if isinstance(event, stored.PlayerRemoved):
        return api.PlayerRemoved(game, version, at, players[event.seat])
    if isinstance(event, stored.PlayerForfeited):
        claimant = None if event.claimed_by is None else players[event.claimed_by]
        return api.PlayerForfeited(game, version, at, players[event.seat], claimant)
    if isinstance(event, stored.DiceReseeded):
        return api.DiceReseeded(game, version, at, event.seed.hex(), event.commitment.hex())
    seats = tuple(
        api.FinalSeat(player, seat.total, seat.full_card, seat.result)
        for player, seat in zip(players, event.seats, strict=True)
    )
    return api.GameFinished(
        game,
        version,
        at,
        header.rules,
        header.practice,
        event.seed.hex(),
        event.digest.hex(),
        seats,
    )


def public_events(game: str, history: Sequence[stored.Event], after: int = 0) -> list[api.Event]:
    """A history's events after a version. The history starts with the game's first event."""
    header = history[0]
    if not isinstance(header, stored.Opening):
        raise ValueError(f"game {game} begins with {type(header).__name__}")
    return [
        public_event(game, header, version, event)
        for version, event in enumerate(history[after:], after + 1)
    ]


def stored_event(event: api.Event, players: Sequence[str]) -> stored.Event:
    """The way back, but for what the public form leaves out. Raises `ValueError`."""
    at, seat = times.from_text(event.at), players.index
    if isinstance(event, api.DiceRolled):
        entropy = stored.pack_entropy(event.entropy)
        return stored.DiceRolled(at, b"", seat(event.player), event.throw, entropy, event.dice)
    if isinstance(event, api.DiceHeld):
        return stored.DiceHeld(at, b"", seat(event.player), event.positions)
    if isinstance(event, api.BoxScored):
        points = (event.points, event.upper_bonus, event.extra_bonus)
        return stored.BoxScored(at, b"", seat(event.player), event.box, *points)
    if isinstance(event, api.Opening):
        terms = (event.rules, event.players, event.practice, event.turn_seconds)
        commitment = bytes.fromhex(event.commitment)
        if isinstance(event, api.PlayersPaired):
            source = stored.Terms(event.origin, event.tournament)
            return stored.PlayersPaired(at, b"", *terms, commitment, True, source)
        opening = stored.GameStarted if isinstance(event, api.GameStarted) else stored.ChallengeSent
        return opening(at, b"", *terms, commitment)
    if isinstance(event, api.ChallengeAccepted):
        return stored.ChallengeAccepted(at, b"", seat(event.player))
    if isinstance(event, api.ChallengeDeclined):
        return stored.ChallengeDeclined(at, b"", seat(event.player), b"")
    if isinstance(event, api.ChallengeExpired):
        return stored.ChallengeExpired(at, b"", b"")
    if isinstance(event, api.TurnTimedOut):
        return stored.TurnTimedOut(at, b"", seat(event.player))
    if isinstance(event, api.PlayerRemoved):
        return stored.PlayerRemoved(at, b"", seat(event.player))
    if isinstance(event, api.PlayerForfeited):
        claimant = None if event.claimed_by is None else seat(event.claimed_by)
        return stored.PlayerForfeited(at, b"", seat(event.player), claimant)
    seed = bytes.fromhex(event.seed)
    if isinstance(event, api.DiceReseeded):
        return stored.DiceReseeded(at, b"", seed, bytes.fromhex(event.commitment))
    seats = tuple(stored.FinalSeat(one.total, one.full_card, one.result) for one in event.seats)
    return stored.GameFinished(at, b"", seed, bytes.fromhex(event.digest), seats)


def digest_of(events: Sequence[api.Event]) -> bytes:
    return hashlib.sha256(_CANONICAL.encode_lines(events)).digest()


def digest(game: Game) -> bytes:
    return digest_of(public_events(game.id, game.history))


def view(game: Game, outages: Sequence[Outage] = (), upgraded_at: int = 0) -> views.Game:
    """The game as the API shows it. It shares the seats, so encode it before the next event."""
    turn = None
    if game.status == "playing":
        seat, deadline = game.seats[game.turn], game.turn_seconds and game.deadline
        turn = views.Turn(
            seat.player,
            game.throws,
            game.dice,
            game.held,
            times.to_text(deadline) if deadline else None,
            game.rules.options(game.dice, seat.card) if game.dice else {},
        )
        if game.auto_claim and (claims_at := game.claims_at(outages)):
            turn.claims_at = times.to_text(claims_at)
        elif not deadline and len(game.players) > 1:
            turn.claimable_at = times.to_text(silence_ends(game, upgraded_at))
    return views.Game(
        game.id,
        game.rules.id,
        game.practice,
        game.status,
        len(game.history),
        times.to_text(game.history[0].at),
        game.turn_seconds,
        game.commitment.hex(),
        game.revealed_seed.hex() if game.revealed_seed else None,
        turn,
        game.seats,
        times.to_text(game.expires_at) if game.expires_at else None,
        game.auto_claim,
        origin=game.origin,
        tournament=game.terms.tournament if game.terms else None,
        rated=game.rated
        and (not game.ended or rated.by_conduct(game.terms, conduct_in(game.history))),
        private=game.private,
        friendly=game.terms.friendly if game.terms else False,
    )
