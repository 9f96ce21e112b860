"""What a client saw of a game while it ran, to hold the finished game against."""

from collections.abc import Iterator, Mapping, Sequence

from fivefold.api import events as api
from fivefold.api.views import Game
from fivefold.features.games.check import Finding, check_finished
from fivefold.rules import RuleSet


class UnfairGame(Exception):
    """A finished game failed its check. `findings` say where."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__("; ".join(map(str, findings)))
        self.findings = findings


class UncheckedGame(UserWarning):
    """A game has an event that this client does not know, so it cannot tell whether it was fair.

    `check` raises it. The automatic check gives it as a warning, so that play goes on.
    """

    def __init__(self, game: str, version: int) -> None:
        super().__init__(
            f"Cannot tell whether game {game} was fair: this client does not know the event at"
            f" version {version}. Upgrade it."
        )
        self.game, self.version = game, version


class UnprovenThrow(UserWarning):
    """A throw came from a seed that was committed to only after its entropy was sent.

    An operator's reseeding does that, and so would a server that picks the dice.
    """


class Witness:
    def __init__(self, game: Game) -> None:
        self.first_version = game.version
        self._game = game.id
        self._commitments = {game.version: game.commitment}
        self._rolls: dict[int, dict[str, object]] = {}

    @property
    def commitments(self) -> set[str]:
        return set(self._commitments.values())

    def saw(self, game: Game) -> None:
        if game.commitment not in self._commitments.values():
            self._commitments.setdefault(game.version, game.commitment)

    def saw_roll(self, game: Game, entropy: str, hold: Sequence[int] | None) -> None:
        """`game` is the reply to the roll."""
        dice, held = (game.turn.dice, game.turn.held) if game.turn else ((), ())
        asked = held if hold is None else tuple(sorted(hold))
        self._rolls[game.version] = {"entropy": entropy, "dice": dice, "held": asked}
        self._commitments[game.version] = game.commitment

    def check(self, events: Sequence[api.Event], known: Mapping[str, RuleSet]) -> list[Finding]:
        return check_finished(self._game, events, known) or list(self._differences(events))

    def _differences(self, events: Sequence[api.Event]) -> Iterator[Finding]:
        if max(self._commitments) > len(events):
            seen = max(self._commitments)
            yield Finding(self._game, seen, "version", f"at least {seen} events", str(len(events)))
        commitment = ""
        held: tuple[int, ...] = ()
        mover = ""
        for event in events:
            if isinstance(event, api.Opening | api.DiceReseeded):
                commitment = event.commitment
            elif isinstance(event, api.DiceHeld):
                held, mover = event.positions, event.player
            elif isinstance(event, api.BoxScored | api.Departure) and event.player == mover:
                held = ()
            found: dict[str, object] = {"commitment": commitment, "held": held}
            if isinstance(event, api.DiceRolled):
                found |= {"entropy": event.entropy, "dice": event.dice}
            expected = dict(self._rolls.get(event.version, {}))
            if event.version in self._commitments:
                expected["commitment"] = self._commitments[event.version]
            for name, value in expected.items():
                if found.get(name) != value:
                    yield Finding(self._game, event.version, name, str(value), str(found.get(name)))
