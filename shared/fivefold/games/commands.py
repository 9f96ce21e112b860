"""What can be asked of a game. Tags and field order feed content hashes: never change them."""

from msgspec import Struct


class _Command(Struct, array_like=True, frozen=True, gc=False):
    pass


class Start(_Command, tag=1, frozen=True):
    """A solo game, or with `opponents` a challenge."""

    rules: str
    opponents: tuple[str, ...] = ()
    practice: bool = False
    turn_seconds: int | None = None


class Accept(_Command, tag=2, frozen=True):
    expected_version: int | None = None


class Decline(_Command, tag=3, frozen=True):
    expected_version: int | None = None


class Roll(_Command, tag=4, frozen=True):
    entropy: str = ""
    hold: tuple[int, ...] | None = None
    expected_version: int | None = None


class Hold(_Command, tag=5, frozen=True):
    positions: tuple[int, ...]
    expected_version: int | None = None


class Score(_Command, tag=6, frozen=True):
    box: str
    cross_off: bool = False
    expected_version: int | None = None


class Forfeit(_Command, tag=7, frozen=True):
    expected_version: int | None = None


class Claim(_Command, tag=8, frozen=True):
    expected_version: int | None = None


class Reseed(_Command, tag=9, frozen=True):
    """An operator's command, from no player."""


class Challenge(Start, tag=10, frozen=True):
    """One that expires. It has a tag of its own because format 1 would ignore the new field."""

    expires_in: int = 0


class StartDuel(Start, tag=11, frozen=True):
    """The server's own: a challenge that is sent and accepted at once, whatever the limit."""


class Expire(_Command, tag=12, frozen=True):
    """The schedule's command, from no player."""


Move = Accept | Decline | Roll | Hold | Score | Forfeit | Claim
Command = Start | Challenge | StartDuel | Move | Reseed | Expire
