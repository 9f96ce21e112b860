"""A game told move by move, with its cards."""

from collections.abc import Iterator, Mapping, Sequence

from rich.table import Table

from fivefold.api import events as api
from fivefold.features.games.events import ChallengeExpired
from fivefold.features.games.publish import public_events
from fivefold.features.games.state import Game, evolve
from fivefold_ops.io.output import table

Names = Mapping[str, str]

_PAST = {"win": "won", "tie": "tied", "loss": "lost", None: "finished"}


def moves(game: Game, names: Names) -> Table:
    return table(("version", "time (UTC)", "player", "move"), _rows(game, names))


def cards(game: Game, names: Names) -> Table:
    seats = game.seats
    rows: list[tuple[object, ...]] = [
        (box, *(seat.card.get(box) for seat in seats)) for box in game.rules.boxes
    ]
    if game.rules.upper_bonus:
        rows.append(("upper bonus", *(seat.upper_bonus for seat in seats)))
    if game.rules.extra_bonus:
        rows.append(("extra bonus", *(seat.extra_bonus for seat in seats)))
    rows.append(("total", *(seat.total for seat in seats)))
    return table(("box", *(names[seat.player] for seat in seats)), rows)


def standing(game: Game, names: Names) -> str:
    """Where the game stands, in a sentence."""
    if game.status == "challenged":
        waited_for = (names[seat.player] for seat in game.seats if not seat.accepted)
        return f"Waiting for {', '.join(waited_for)} to answer."
    if game.status == "declined":
        return "Expired." if isinstance(game.history[-1], ChallengeExpired) else "Declined."
    if game.status == "finished":
        results = (f"{names[s.player]} {_PAST[s.result]} with {s.total}" for s in game.seats)
        return f"{'; '.join(results)}."
    player = names[game.players[game.turn]]
    if not game.throws:
        return f"{player} is to throw."
    dice = _dice(game.dice, game.held)
    return f"{player} has thrown {game.throws} of {game.rules.throws} times: {dice}"


def _rows(played: Game, names: Names) -> Iterator[tuple[object, ...]]:
    game = Game(played.id)
    for stored, event in zip(played.history, public_events(game.id, played.history), strict=True):
        evolve(game, stored)
        is_opener = event.version == 1 and not isinstance(event, api.PlayersPaired)
        player = game.players[0] if is_opener else getattr(event, "player", "")
        when = event.at.replace("T", " ").removesuffix("Z")
        move = _tell(event, _dice(game.dice, game.held), names)
        if isinstance(event, api.ChallengeDeclined) and player == game.players[0]:
            expires_at = getattr(played.history[0], "expires_at", None)
            move = (
                "the challenge expired"
                if expires_at and stored.at >= expires_at
                else "called it off"
            )
        yield event.version, when, names.get(player, ""), move


def _tell(event: api.Event, dice: str, names: Names) -> str:
    match event:
        case api.DiceRolled():
            return f"threw   {dice}"
        case api.DiceHeld():
            return f"held    {dice}"
        case api.BoxScored(points=0, extra_bonus=0):
            return f"crossed off {event.box}"
        case api.BoxScored():
            bonuses = {"upper": event.upper_bonus, "extra": event.extra_bonus}
            earned = "".join(f", {kind} bonus {n}" for kind, n in bonuses.items() if n)
            return f"scored {event.points} in {event.box}{earned}"
        case api.ChallengeSent():
            return f"challenged {', '.join(names[player] for player in event.players[1:])}"
        case api.PlayersPaired():
            by = f"tournament {event.tournament}" if event.tournament else "a pool"
            return f"{by} paired {' and '.join(names[player] for player in event.players)}"
        case api.ChallengeExpired():
            return "the challenge expired"
        case api.TurnTimedOut():
            return "ran out of time"
        case api.PlayerRemoved():
            return "was removed"
        case api.GameStarted():
            return "began the game" if event.version == 1 else "play began"
        case api.ChallengeAccepted():
            return "accepted"
        case api.ChallengeDeclined():
            return "declined"
        case api.PlayerForfeited():
            claimant = event.claimed_by
            return f"ran out of time; {names[claimant]} claimed" if claimant else "gave up"
        case api.DiceReseeded():
            return "the dice got a new seed"
        case api.GameFinished():
            return "the game ended"


def _dice(dice: Sequence[int], held: Sequence[int]) -> str:
    """Held dice are in brackets."""
    return "".join(f"[{face}]" if at in held else f" {face} " for at, face in enumerate(dice))
