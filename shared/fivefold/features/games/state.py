"""A game's state, which is the fold of its events."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from fivefold.api.events import Origin
from fivefold.api.views import Seat, Status
from fivefold.features.games import rated
from fivefold.features.games.clocks import Outage, extended
from fivefold.features.games.events import (
    BoxScored,
    CalledOff,
    ChallengeAccepted,
    ChallengeSent,
    Departure,
    DiceHeld,
    DiceReseeded,
    DiceRolled,
    Event,
    First,
    GameFinished,
    GameStarted,
    PlayersPaired,
    Terms,
)
from fivefold.rules import RULES, RuleSet, unpack


class Game(Struct, gc=False):
    """A game's state. If it has no history, the game does not exist yet."""

    id: str
    history: list[Event] = []
    status: Status = "challenged"
    rules: RuleSet = RULES["general"]
    players: tuple[str, ...] = ()
    practice: bool = False
    turn_seconds: int | None = None
    expires_at: int | None = None
    auto_claim: bool = False
    terms: Terms | None = None
    origin: Origin | None = None
    rated: bool = False
    """Whether its terms let it move ratings."""
    commitment: bytes = b""
    revealed_seed: bytes | None = None
    seats: list[Seat] = []
    game_throws: int = 0

    turn: int = 0
    turn_began: int = 0
    throws: int = 0
    holds: int = 0
    dice: tuple[int, ...] = ()
    held: tuple[int, ...] = ()

    @property
    def version(self) -> int:
        return len(self.history)

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "declined")

    @property
    def private(self) -> bool:
        return bool(self.terms and self.terms.private)

    @property
    def deadline(self) -> int | None:
        return self.turn_began + self.turn_seconds * 1000 if self.turn_seconds else None

    @property
    def due_at(self) -> int | None:
        """The first moment at which the server may have to act by itself."""
        if self.status == "playing" and self.auto_claim and self.deadline:
            return self.deadline + 1
        return self.expires_at if self.status == "challenged" else None

    def copy(self) -> "Game":
        seats = [replace(seat, card=seat.card.copy()) for seat in self.seats]
        return replace(self, history=self.history.copy(), seats=seats)

    def claims_at(self, outages: Sequence[Outage]) -> int | None:
        """The time after which the turn can be claimed. Only `auto_claim` adds the outages."""
        deadline = self.deadline
        if deadline is None or not self.auto_claim:
            return deadline
        return extended(self.turn_began, deadline, outages)

    def card_is_full(self, seat: Seat) -> bool:
        return len(seat.card) == len(self.rules.boxes)

    def left_early(self, seat: Seat) -> bool:
        """Whether the seat is out of the game with half its card or more to fill."""
        return seat.forfeited and 2 * len(seat.card) <= len(self.rules.boxes)

    def has_turns_left(self, seat: Seat) -> bool:
        return not seat.forfeited and not self.card_is_full(seat)


def fold(game_id: str, events: Iterable[Event]) -> Game:
    return evolve(Game(game_id), *events)


def evolve(game: Game, *events: Event) -> Game:
    """Applies events, in place for speed. It never refuses: they have already happened."""
    # An `isinstance` that fails takes five times as long as `type`, so the usual events avoid it.
    for event in events:
        if type(event) is DiceRolled:
            game.dice = event.dice
            game.throws += 1
            game.game_throws += 1
        elif type(event) is DiceHeld:
            game.held = event.positions
            game.holds += 1
        elif type(event) is BoxScored:
            _fill_box(game, event)
            _pass_turn(game, event.at)
        else:
            _change_course(game, event)
        game.history.append(event)
    return game


def _change_course(game: Game, event: Event) -> None:
    if isinstance(event, First):
        _open(game, event)
    elif isinstance(event, ChallengeAccepted):
        game.seats[event.seat].accepted = True
        # The server accepted it in the same command, so an old duel was no challenge after all.
        if not event.idempotency_hash and not game.terms:
            game.origin = None if game.auto_claim and not game.practice else "invitation"
    elif isinstance(event, CalledOff):
        game.status = "declined"
    elif isinstance(event, Departure):
        game.seats[event.seat].forfeited = True
        if event.seat == game.turn:
            _pass_turn(game, event.at)
    elif isinstance(event, DiceReseeded):
        game.commitment = event.commitment
    elif isinstance(event, GameFinished):
        game.status = "finished"
        game.revealed_seed = event.seed
        for seat, final in zip(game.seats, event.seats, strict=False):
            seat.result = final.result


def _open(game: Game, event: First) -> None:
    if not game.history:
        game.rules = rules_of(event)
        game.players = event.players
        game.practice = event.practice
        game.turn_seconds = event.turn_seconds
        game.commitment = event.commitment
        game.terms, game.origin = event.terms, _origin(event)
        game.rated = rated.by_terms(event.terms, event.players, event.practice)
        game.seats = [empty_seat(player, player == event.players[0]) for player in event.players]
    if isinstance(event, GameStarted):
        game.status = "playing"
        game.turn_began = event.at
    elif isinstance(event, ChallengeSent):
        game.expires_at, game.auto_claim = event.expires_at, event.auto_claim
    elif isinstance(event, PlayersPaired):
        game.auto_claim = event.auto_claim
        for seat in game.seats:
            seat.accepted = True


def rules_of(first: First) -> RuleSet:
    scoring = first.terms and first.terms.scoring
    return unpack(scoring) if scoring else RULES[first.rules]


def _origin(first: First) -> Origin:
    if first.terms:
        return first.terms.origin
    return "solo" if len(first.players) == 1 else "challenge"


def empty_seat(player: str, accepted: bool = True) -> Seat:
    points = {"upper_total": 0, "upper_bonus": 0, "extra_bonus": 0, "total": 0}
    return Seat(
        player, accepted, forfeited=False, card={}, **points, result=None, disqualified=False
    )


def _fill_box(game: Game, event: BoxScored) -> None:
    seat = game.seats[event.seat]
    seat.card[event.box] = event.points
    if event.box in game.rules.upper_boxes:
        seat.upper_total += event.points
    seat.upper_bonus += event.upper_bonus
    seat.extra_bonus += event.extra_bonus
    seat.total += event.points + event.upper_bonus + event.extra_bonus


def _pass_turn(game: Game, at: int) -> None:
    game.turn_began = at
    game.throws = game.holds = 0
    game.dice = game.held = ()
    if len(game.seats) == 1:
        return
    for _ in game.seats:
        game.turn = (game.turn + 1) % len(game.seats)
        if game.has_turns_left(game.seats[game.turn]):
            break
