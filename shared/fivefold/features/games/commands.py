"""What can be asked of a game. Tags and field order feed content hashes: never change them."""

from typing import ClassVar, final

from msgspec import Struct
from msgspec.structs import asdict, replace

from fivefold.features.games.events import Terms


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
    frees_room: ClassVar[bool] = True
    expected_version: int | None = None


@final
class Roll(_Command, tag=4, frozen=True):
    entropy: str = ""
    hold: tuple[int, ...] | None = None
    expected_version: int | None = None


@final
class Hold(_Command, tag=5, frozen=True):
    positions: tuple[int, ...]
    expected_version: int | None = None


@final
class Score(_Command, tag=6, frozen=True):
    box: str
    cross_off: bool = False
    expected_version: int | None = None


class Forfeit(_Command, tag=7, frozen=True):
    frees_room: ClassVar[bool] = True
    expected_version: int | None = None


class Claim(_Command, tag=8, frozen=True):
    expected_version: int | None = None


class Reseed(_Command, tag=9, frozen=True):
    """An operator's command, from no player."""


class Challenge(Start, tag=10, frozen=True):
    """A `Start` with more terms. Adding them to `Start` would change its idempotency hashes."""

    expires_in: int | None = None
    auto_claim: bool = False


class StartDuel(Start, tag=11, frozen=True):
    """The server's own: a duel that begins at once, whatever the limit."""

    auto_claim: bool = False


class Expire(_Command, tag=12, frozen=True):
    """The schedule's command, from no player: it ends a challenge, or times out a late turn."""

    frees_room: ClassVar[bool] = True


class Open(Start, tag=13, frozen=True):
    """Any start with its `Terms`. Make it with `with_terms`.

    Hash a start with only the terms that its player chose. The server works the others out as it
    sends the command, so a repeat may have other ones.
    """

    expires_in: int | None = None
    auto_claim: bool = False
    terms: Terms | None = None


class Remove(_Command, tag=14, frozen=True):
    """The server's own, in the name of a player who has been banned or erased."""

    frees_room: ClassVar[bool] = True


Move = Accept | Decline | Roll | Hold | Score | Forfeit | Claim
Command = Start | Challenge | StartDuel | Open | Move | Reseed | Expire | Remove


def with_terms(start: Start, terms: Terms | None) -> Open:
    fields = asdict(start)
    fields["terms"] = terms
    return Open(**fields)


def terms_of(start: Start) -> Terms:
    """Returns the terms that a player has chosen for a solo game or a challenge."""
    chosen = start.terms if isinstance(start, Open) else None
    return chosen or Terms("challenge" if start.opponents else "solo")


def chosen(start: Start, *, private: bool, rated: bool = True) -> Start:
    """The start itself where that will do, so that its idempotency hash stays the same."""
    if rated and not private:
        return start
    return with_terms(start, replace(terms_of(start), private=private, friendly=not rated))


def begins_at_once(start: Start) -> bool:
    """Whether its players have agreed already, so that it waits for no answer."""
    if isinstance(start, Open) and start.terms:
        return start.terms.origin in ("invitation", "pool", "tournament")
    return isinstance(start, StartDuel)


def challenge(plain: Start, expires_in: int | None, auto_claim: bool) -> Start:
    """The plain one where that will do, so that its idempotency hash stays the same."""
    if not plain.opponents or (expires_in is None and not auto_claim):
        return plain
    return Challenge(
        plain.rules, plain.opponents, plain.practice, plain.turn_seconds, expires_in, auto_claim
    )
