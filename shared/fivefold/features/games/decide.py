"""The rules of play: a command becomes events, or a refusal."""

from msgspec import Struct

from fivefold import dice, times
from fivefold.api.events import Result
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.features.games.clocks import Uptime
from fivefold.features.games.commands import (
    Accept,
    Command,
    Decline,
    Expire,
    Forfeit,
    Hold,
    Move,
    Open,
    Remove,
    Reseed,
    Roll,
    Score,
    Start,
    begins_at_once,
    with_terms,
)
from fivefold.features.games.events import (
    BoxScored,
    ChallengeAccepted,
    ChallengeDeclined,
    ChallengeExpired,
    ChallengeSent,
    DiceHeld,
    DiceReseeded,
    DiceRolled,
    Event,
    FinalSeat,
    GameFinished,
    GameStarted,
    PlayerForfeited,
    PlayerRemoved,
    PlayersPaired,
    TurnTimedOut,
    pack_entropy,
)
from fivefold.features.games.publish import digest
from fivefold.features.games.silence import silence_ends
from fivefold.features.games.state import Game, evolve
from fivefold.rules import SHIPPED_BOXES

MAX_HOLDS = 100
MAX_CHALLENGES = 3


class Context(Struct, gc=False):
    """All that a decision needs from outside the game."""

    player: str
    now: int
    seed: bytes
    idempotency_hash: bytes = b""
    open_challenges: int = 0
    """For `Start`: how many challenges already count toward the same limit."""
    next_commitment: bytes = b""
    """For `Reseed`."""
    uptime: Uptime = Uptime()
    """For claims."""


def decide(game: Game, command: Command, context: Context) -> list[Event]:
    """The events that follow from a command. Raises `Refusal`, and never changes `game`."""
    if type(command) is Roll:
        return _roll(game, command, _time_in_turn(game, command, context), context)
    if type(command) is Hold:
        at = _time_in_turn(game, command, context)
        _check_throws_left(game)
        return _hold(game, command.positions, at, context.idempotency_hash)
    if type(command) is Score:
        if command.box not in SHIPPED_BOXES and command.box not in game.rules.boxes:
            check_known(game, context.player)
            raise invalid("box", f"must be one of: {', '.join(game.rules.boxes)}")
        return _score(game, command, _time_in_turn(game, command, context), context)
    if isinstance(command, Start):
        return _start(command, context)
    if not game.history:
        raise no_such("game")
    at = max(context.now, game.history[-1].at)
    if isinstance(command, Reseed):
        if game.ended:
            raise Refusal("not_playing", f"The game is {game.status}; it needs no seed.")
        return [DiceReseeded(at, context.idempotency_hash, context.seed, context.next_commitment)]
    if isinstance(command, Expire):
        is_late_turn = game.status == "playing" and game.auto_claim
        return _time_out(game, at, context) if is_late_turn else _expire(game, at, context)
    if isinstance(command, Remove):
        return _remove(game, _seat_of(game, context.player), at, context)
    seat = _seat_of(game, context.player, command.expected_version)
    if isinstance(command, Accept | Decline):
        return _answer(game, command, seat, at, context)
    if isinstance(command, Forfeit):
        _check_can_leave(game, seat)
        gave_up = PlayerForfeited(at, context.idempotency_hash, seat, None)
        return _and_finish(game, gave_up, context.seed)
    return _claim(game, seat, at, context)


def counts_toward_limit(game: Game) -> bool:
    """A duel counts until it ends; a table only while it waits for answers."""
    if len(game.players) == 2:
        return not game.ended
    return len(game.players) > 2 and game.status == "challenged"


def check_limit(open_challenges: int, opponents: int) -> None:
    if open_challenges >= MAX_CHALLENGES:
        duel = opponents == 1
        what = "active challenges with this player" if duel else "unanswered challenges to tables"
        raise Refusal(
            "too_many_challenges",
            f"You already have {MAX_CHALLENGES} {what}. Finish or decline one first.",
        )


def _time_in_turn(game: Game, command: Move, context: Context) -> int:
    """Returns the time of the move. Raises `Refusal` if the player may not make it."""
    history = game.history
    if (
        game.status == "playing"
        and game.players[game.turn] == context.player
        and command.expected_version in (None, len(history))
    ):
        last = history[-1].at
        return context.now if context.now > last else last  # noqa: FURB136 (`max` is slow)
    _seat_of(game, context.player, command.expected_version)
    _check_playing(game)
    raise Refusal("not_your_turn", f"It is the turn of {game.players[game.turn]}. Wait.")


def check_known(game: Game, player: str) -> None:
    """To anybody without a seat, a private game is like one that does not exist."""
    if not game.history or (game.private and player not in game.players):
        raise no_such("game")


def _seat_of(game: Game, player: str, expected_version: int | None = None) -> int:
    check_known(game, player)
    if player not in game.players:
        raise Refusal("not_a_player", "You have no seat in this game; you can only watch it.")
    if expected_version not in (None, game.version):
        raise Refusal(
            "version_conflict",
            f"Expected version {expected_version}, but the game is at {game.version}."
            " Read it again.",
        )
    return game.players.index(player)


def _check_playing(game: Game) -> None:
    if game.status != "playing":
        raise Refusal("not_playing", f"The game is {game.status}; moves need a game in play.")


def _start(start: Start, context: Context) -> list[Event]:
    if context.player in start.opponents:
        raise Refusal("self_challenge", "You cannot challenge yourself. Start a solo game instead.")
    command = start if isinstance(start, Open) else with_terms(start, None)
    at, hashed, terms = context.now, context.idempotency_hash, command.terms
    players, commitment = (context.player, *command.opponents), dice.commitment(context.seed)
    opening = (command.rules, players, command.practice, command.turn_seconds, commitment)
    if not command.opponents:
        return [GameStarted(at, hashed, *opening, terms)]
    started = GameStarted(at, b"", *opening)
    if terms and terms.origin in ("pool", "tournament"):
        return [PlayersPaired(at, hashed, *opening, command.auto_claim, terms), started]
    expires_at = at + command.expires_in * 1000 if command.expires_in else None
    sent = ChallengeSent(at, hashed, *opening, expires_at, command.auto_claim, terms)
    if begins_at_once(start):
        return [sent, ChallengeAccepted(at, b"", 1), started]
    check_limit(context.open_challenges, len(command.opponents))
    return [sent]


def _time_out(game: Game, at: int, context: Context) -> list[Event]:
    claims_at = game.claims_at(context.uptime.outages) or at
    if min(at, context.uptime.seen) <= claims_at:
        raise Refusal("too_early", "Players may not have been able to reach the game in time.")
    return _and_finish(game, TurnTimedOut(at, context.idempotency_hash, game.turn), context.seed)


def _expire(game: Game, at: int, context: Context) -> list[Event]:
    if game.due_at is None:
        raise Refusal("not_challenged", f"The game is {game.status}, and does not expire.")
    if at < game.due_at:
        raise Refusal("too_early", f"The challenge stands until {times.to_text(game.due_at)}.")
    return [ChallengeExpired(at, context.idempotency_hash, context.seed)]


def _remove(game: Game, seat: int, at: int, context: Context) -> list[Event]:
    removed = PlayerRemoved(at, context.idempotency_hash, seat)
    if game.status == "challenged":
        return [removed, ChallengeExpired(at, b"", context.seed)]
    _check_can_leave(game, seat)
    return _and_finish(game, removed, context.seed)


def _answer(
    game: Game, command: Accept | Decline, seat: int, at: int, context: Context
) -> list[Event]:
    if game.status != "challenged":
        raise Refusal("not_challenged", f"The game is {game.status}; it waits for no answer.")
    if isinstance(command, Decline):
        return [ChallengeDeclined(at, context.idempotency_hash, seat, context.seed)]
    if game.due_at is not None and at >= game.due_at:
        raise Refusal("not_challenged", "The challenge has expired. Ask for a new one.")
    if game.seats[seat].accepted:
        raise Refusal("not_challenged", "You have already accepted. Wait for the others.")
    events: list[Event] = [ChallengeAccepted(at, context.idempotency_hash, seat)]
    if sum(not other.accepted for other in game.seats) == 1:
        terms = (game.rules.id, game.players, game.practice, game.turn_seconds)
        events.append(GameStarted(at, b"", *terms, game.commitment))
    return events


def _roll(game: Game, command: Roll, at: int, context: Context) -> list[Event]:
    _check_throws_left(game)
    events: list[Event] = []
    held = game.held
    # Releasing everything before the first throw asks for nothing, so it is no fault.
    if command.hold is not None and (command.hold or game.throws):
        events = _hold(game, command.hold, at, context.idempotency_hash)
        held = command.hold
    if len(held) == 5:
        raise Refusal("all_held", "All five dice are held. Release one, or score.")
    throw = game.game_throws + 1
    faces = dice.throw_dice(context.seed, game.id, throw, command.entropy, game.dice, held)
    idempotency_hash = b"" if events else context.idempotency_hash
    events.append(
        DiceRolled(at, idempotency_hash, game.turn, throw, pack_entropy(command.entropy), faces)
    )
    return events


def _check_throws_left(game: Game) -> None:
    if game.throws >= game.rules.throws:
        raise Refusal("no_throws_left", "You have no throw left in this turn. Score a box.")


def _hold(game: Game, positions: tuple[int, ...], at: int, idempotency_hash: bytes) -> list[Event]:
    if not game.throws:
        raise Refusal("roll_first", "There are no dice to hold yet. Roll first.")
    if positions == game.held:
        return []
    if game.holds >= MAX_HOLDS:
        raise Refusal(
            "too_many_holds", f"A turn takes at most {MAX_HOLDS} changes of hold. Roll or score."
        )
    return [DiceHeld(at, idempotency_hash, game.turn, positions)]


def _score(game: Game, command: Score, at: int, context: Context) -> list[Event]:
    seat, rules, box = game.seats[game.turn], game.rules, command.box
    if not game.throws:
        raise Refusal("roll_first", "There are no dice to score yet. Roll first.")
    if box in seat.card:
        raise Refusal("box_filled", f"{box} already holds {seat.card[box]}. Pick an open box.")
    options = rules.options(game.dice, seat.card)
    if box not in options:
        raise Refusal(
            "box_not_allowed",
            f"Under {rules.id} these dice cannot go in {box}. Pick one of: {', '.join(options)}.",
        )
    points = options[box]
    if not points and not command.cross_off:
        raise Refusal(
            "cross_off_unconfirmed", f"{box} would give 0. Send cross_off: true to cross it off."
        )
    upper_bonus = rules.earned_upper_bonus(seat.upper_total, box, points)
    extra_bonus = rules.earned_extra_bonus(game.dice, seat.card, points)
    scored = BoxScored(
        at, context.idempotency_hash, game.turn, box, points, upper_bonus, extra_bonus
    )
    fills_card = len(seat.card) + 1 == len(rules.boxes)
    return _and_finish(game, scored, context.seed) if fills_card else [scored]


def _check_still_in(game: Game, seat: int) -> None:
    _check_playing(game)
    if game.seats[seat].forfeited:
        raise Refusal("not_playing", "You have forfeited this game; the others play on.")


def _check_can_leave(game: Game, seat: int) -> None:
    _check_still_in(game, seat)
    if game.card_is_full(game.seats[seat]):
        raise Refusal("card_full", "Your card is full, so it stands. Wait for the others.")


def _claim(game: Game, seat: int, at: int, context: Context) -> list[Event]:
    _check_still_in(game, seat)
    if seat == game.turn:
        raise Refusal("not_your_turn", "The turn is yours; only a waiting player can claim.")
    uptime = context.uptime
    claims_at = game.claims_at(uptime.outages) or silence_ends(game, uptime.upgraded_at)
    if at <= claims_at:
        raise Refusal("too_early", f"The turn runs until {times.to_text(claims_at)}. Wait.")
    return _and_finish(
        game, PlayerForfeited(at, context.idempotency_hash, game.turn, seat), context.seed
    )


def _and_finish(game: Game, event: Event, seed: bytes) -> list[Event]:
    """The event, and `GameFinished` too if nobody plays on after it."""
    after = evolve(game.copy(), event)
    staying = [seat for seat in after.seats if not seat.forfeited]
    last_one_left = len(after.seats) > 1 and len(staying) == 1
    if not last_one_left and any(after.has_turns_left(seat) for seat in staying):
        return [event]
    highest = max((seat.total for seat in staying), default=0)
    leaders = [seat.player for seat in staying if seat.total == highest]

    def result(player: str) -> Result | None:
        if len(after.seats) == 1:
            return None
        if player not in leaders:
            return "loss"
        return "win" if len(leaders) == 1 else "tie"

    seats = tuple(
        FinalSeat(seat.total, after.card_is_full(seat), result(seat.player)) for seat in after.seats
    )
    return [event, GameFinished(event.at, b"", seed, digest(after), seats)]
