"""What clients send. Each command's body knows the command that it asks for."""

import re
import unicodedata
from collections.abc import Collection
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from fivefold import times
from fivefold.api.problems import Refusal, invalid
from fivefold.features.games import commands
from fivefold.rules import RULES

MAX_BODY_BYTES = 16 * 1024
MAX_KEY_LENGTH = 255

T = TypeVar("T")

_BOXES = dict.fromkeys(box for rules in RULES.values() for box in rules.boxes)
BOM = b"\xef\xbb\xbf"

Word = Annotated[str, Meta(max_length=64)]
RulesId = Annotated[str, Meta(max_length=64, examples=list(RULES))]
Positions = Annotated[list[Annotated[int, Meta(ge=0, le=4)]], Meta(max_length=5)]
Version = Annotated[int, Meta(ge=0, le=2**31)]
TurnSeconds = Annotated[int, Meta(ge=1, le=366 * 24 * 3600)]
ExpiresIn = Annotated[int, Meta(ge=1, le=366 * 24 * 3600)]
Entropy = Annotated[str, Meta(pattern="^[0-9a-fA-F]*$", max_length=64)]
Line = Annotated[str, Meta(max_length=1024)]


class Body(Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True, gc=False):
    """A misspelt field is refused: ignoring `practise` would start a ranked game."""


class StartBody(Body, kw_only=True):
    rules: RulesId
    practice: bool = False

    def command(self) -> commands.Start:
        return commands.Start(rules_named(self.rules), practice=self.practice)


class ChallengeBody(Body, kw_only=True):
    rules: RulesId
    opponents: Annotated[list[Word], Meta(min_length=1, max_length=3)]
    turn_seconds: TurnSeconds | None = None
    practice: bool = False
    expires_in: ExpiresIn | None = None
    auto_claim: bool = False

    def command(self) -> commands.Start:
        check_clock(self.turn_seconds, self.auto_claim)
        opponents = tuple(opponent.strip().lower() for opponent in self.opponents)
        if len(set(opponents)) < len(opponents):
            raise invalid("opponents", "names a player twice")
        plain = commands.Start(rules_named(self.rules), opponents, self.practice, self.turn_seconds)
        return commands.challenge(plain, self.expires_in, self.auto_claim)


class MoveBody(Body, kw_only=True):
    expected_version: Version | None = None

    def command(self) -> commands.Move:
        raise NotImplementedError


class AcceptBody(MoveBody, kw_only=True):
    def command(self) -> commands.Move:
        return commands.Accept(self.expected_version)


class DeclineBody(MoveBody, kw_only=True):
    def command(self) -> commands.Move:
        return commands.Decline(self.expected_version)


class ForfeitBody(MoveBody, kw_only=True):
    def command(self) -> commands.Move:
        return commands.Forfeit(self.expected_version)


class ClaimBody(MoveBody, kw_only=True):
    def command(self) -> commands.Move:
        return commands.Claim(self.expected_version)


class RollBody(MoveBody, kw_only=True):
    entropy: Entropy = ""
    hold: Positions | None = None

    def command(self) -> commands.Move:
        # Python's `$` lets a final newline through the pattern.
        if self.entropy.endswith("\n"):
            raise invalid("entropy", "takes hex digits only")
        hold = None if self.hold is None else _held("hold", self.hold)
        return commands.Roll(self.entropy, hold, self.expected_version)


class HoldBody(MoveBody, kw_only=True):
    positions: Positions

    def command(self) -> commands.Move:
        return commands.Hold(_held("positions", self.positions), self.expected_version)


class ScoreBody(MoveBody, kw_only=True):
    box: Annotated[str, Meta(max_length=64, examples=["chance"])]
    cross_off: bool = False

    def command(self) -> commands.Move:
        box = _one_of("box", self.box, _BOXES)
        return commands.Score(box, self.cross_off, self.expected_version)


class InvitationBody(Body, kw_only=True):
    rules: RulesId
    turn_seconds: TurnSeconds | None = None
    practice: bool = False
    expires_in: ExpiresIn | None = None
    auto_claim: bool = False


class SearchBody(Body, kw_only=True):
    rules: RulesId
    turn_seconds: Literal[30, 120, 86400]


class RematchBody(Body, kw_only=True):
    expires_in: ExpiresIn | None = None


class RegisterBody(Body, kw_only=True):
    name: Line
    email: Line
    password: Line
    captcha_id: Word | None = None
    captcha_answer: Word | None = None
    language: Word = "en"


class SignInBody(Body, kw_only=True):
    login: Line
    password: Line


class IdTokenBody(Body, kw_only=True):
    token: str


class BackendSessionBody(Body, kw_only=True):
    external_id: Line
    name: Line | None = None
    guest_token: Line | None = None


class RemindersBody(Body, kw_only=True):
    language: Word = "en"


class PasswordBody(Body, kw_only=True):
    current_password: Line
    password: Line


class NameBody(Body, kw_only=True):
    name: Line


class EmailBody(Body, kw_only=True):
    email: Line
    current_password: Line
    language: Word = "en"


class ConfirmationRequestBody(Body, kw_only=True):
    language: Word = "en"


class CodeBody(Body, kw_only=True):
    code: Line


class ResetRequestBody(Body, kw_only=True):
    login: Line
    language: Word = "en"


class ResetBody(Body, kw_only=True):
    code: Line
    password: Line


class ReadBody(Body, kw_only=True):
    """`up_to` is the id of the newest item seen; without it, all are marked."""

    up_to: Annotated[str, Meta(max_length=200)] | None = None


def parse(raw: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        return decoder.decode(raw.removeprefix(BOM))
    except msgspec.ValidationError as error:
        raise Refusal("invalid_request", f"{str(error)[:200]}. Correct that field.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("invalid_request", f"Send JSON in UTF-8: {error}.") from None


def as_id(text: str) -> str:
    """`Full House` and `full-house` both mean `full_house`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def rules_named(text: str) -> str:
    return _one_of("rules", text, RULES)


def time_in(field: str, typed: str | None) -> int | None:
    try:
        # A `+` that was not encoded in a query arrives as a space.
        return (
            times.from_typed(re.sub(r"(?<=:\d\d) (?=\d\d:?\d\d$)", "+", typed)) if typed else None
        )
    except ValueError as error:
        raise invalid(field, str(error)) from None


def check_clock(turn_seconds: int | None, auto_claim: bool) -> None:
    if auto_claim and turn_seconds is None:
        raise invalid("auto_claim", "needs `turn_seconds`")


def _one_of(field: str, text: str, known: Collection[str]) -> str:
    name = text if text in known else as_id(text)
    if name not in known:
        raise invalid(field, f"must be one of: {', '.join(known)}")
    return name


def _held(field: str, positions: list[int]) -> tuple[int, ...]:
    if len(set(positions)) < len(positions):
        raise invalid(field, "names a position twice; send positions from 0 to 4, not faces")
    return tuple(sorted(positions))
