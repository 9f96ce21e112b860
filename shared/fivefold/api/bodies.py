"""What clients send. Each command's body knows the command that it asks for."""

import re
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from fivefold import times
from fivefold.api import fields, rule_fields
from fivefold.api.choices import with_choices
from fivefold.api.fields import doc
from fivefold.api.problems import Refusal, invalid
from fivefold.features.games import commands
from fivefold.rules import RULES, SHIPPED_BOXES
from fivefold.rules import as_id as as_id

MAX_BODY_BYTES = 16 * 1024
MAX_KEY_LENGTH = 255

T = TypeVar("T")

BOM = b"\xef\xbb\xbf"

WORD = Meta(max_length=64)
LINE = Meta(max_length=1024)

Word = Annotated[str, WORD]
Line = Annotated[str, LINE]
RulesId = Annotated[rule_fields.RulesId, Meta(max_length=64, examples=list(RULES))]
Positions = Annotated[list[Annotated[int, Meta(ge=0, le=4)]], Meta(max_length=5)]
Version = Annotated[int, Meta(ge=0, le=2**31)]
TurnSeconds = Annotated[fields.TurnSeconds, Meta(ge=1, le=366 * 24 * 3600)]
ExpiresIn = Annotated[
    int,
    Meta(ge=1, le=366 * 24 * 3600),
    doc("Seconds until the offer is withdrawn, if it is unanswered."),
]
Rated = Annotated[bool, doc("False gives a friendly game, which counts but moves no rating.")]
Entropy = Annotated[fields.Entropy, Meta(pattern="^[0-9a-fA-F]*$", max_length=64)]
Name = Annotated[fields.Name, LINE]
Email = Annotated[fields.Email, LINE]
Since = Annotated[Word, doc("A date or a time in ISO 8601, in UTC unless it has an offset.")]
ExpectedVersion = Annotated[
    Version, doc("Refuses the move with `version_conflict` if the game is at another.")
]
Password = Annotated[Line, doc("8 to 256 characters.")]
Language = Annotated[Word, doc("Of the e-mail: one of the site's `languages`, or the nearest.")]
Login = Annotated[Line, doc("A name or an e-mail address, in any letter case.")]
CurrentPassword = Annotated[Line, doc("The account's password now.")]
MailedCode = Annotated[Line, doc("The code from the link: all after its last `/`.")]


class Body(Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True, gc=False):
    """A misspelt field is refused: ignoring `practise` would start a ranked game."""


@fields.example(rules="general", practice=True)
class StartBody(Body, kw_only=True):
    rules: RulesId
    practice: fields.Practice = False
    private: fields.Private = False

    def command(self) -> commands.Start:
        plain = commands.Start(as_id(self.rules), practice=self.practice)
        return commands.chosen(plain, private=self.private)


@fields.example(rules="yahtzee", opponents=["bot-casual"], turn_seconds=120)
class ChallengeBody(Body, kw_only=True):
    rules: RulesId
    opponents: Annotated[
        list[Word],
        Meta(min_length=1, max_length=3),
        doc("The ids of one player for a duel, or two or three for a table."),
    ]
    turn_seconds: TurnSeconds | None = None
    practice: fields.Practice = False
    expires_in: ExpiresIn | None = None
    auto_claim: fields.AutoClaim = False
    private: fields.Private = False
    rated: Rated = True

    def command(self) -> commands.Start:
        check_clock(self.turn_seconds, self.auto_claim)
        opponents = tuple(opponent.strip().lower() for opponent in self.opponents)
        if len(set(opponents)) < len(opponents):
            raise invalid("opponents", "names a player twice")
        plain = commands.Start(as_id(self.rules), opponents, self.practice, self.turn_seconds)
        timed = commands.challenge(plain, self.expires_in, self.auto_claim)
        return commands.chosen(timed, private=self.private, rated=self.rated)


class MoveBody(Body, kw_only=True):
    expected_version: ExpectedVersion | None = None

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


@fields.example(hold=[0, 3], entropy="5f1c9a")
class RollBody(MoveBody, kw_only=True):
    entropy: Entropy = ""
    hold: (
        Annotated[Positions, doc("The positions to keep, from 0 to 4. `[]` releases all.")] | None
    ) = None

    def command(self) -> commands.Move:
        # Python's `$` lets a final newline through the pattern.
        if self.entropy.endswith("\n"):
            raise invalid("entropy", "takes hex digits only")
        hold = None if self.hold is None else _held("hold", self.hold)
        return commands.Roll(self.entropy, hold, self.expected_version)


@fields.example(positions=[0, 3])
class HoldBody(MoveBody, kw_only=True):
    positions: Annotated[Positions, doc("All the dice that are held, by position from 0 to 4.")]

    def command(self) -> commands.Move:
        return commands.Hold(_held("positions", self.positions), self.expected_version)


@fields.example(box="chance")
class ScoreBody(MoveBody, kw_only=True):
    box: Annotated[rule_fields.Box, Meta(max_length=64, examples=["chance"])]
    cross_off: Annotated[bool, doc("Must be true to fill a box that gives 0.")] = False

    def command(self) -> commands.Move:
        box = self.box if self.box in SHIPPED_BOXES else as_id(self.box)
        return commands.Score(box, self.cross_off, self.expected_version)


@fields.example(rules="general", turn_seconds=60, expires_in=300)
class InvitationBody(Body, kw_only=True):
    rules: RulesId
    turn_seconds: TurnSeconds | None = None
    practice: fields.Practice = False
    expires_in: ExpiresIn | None = None
    auto_claim: fields.AutoClaim = False
    private: fields.Private = False
    rated: Rated = True


@fields.example(rules="general", turn_seconds=120)
class SearchBody(Body, kw_only=True):
    rules: RulesId
    turn_seconds: Annotated[Literal[30, 120, 86400], doc("The pace: the time for each turn.")]


class RematchBody(Body, kw_only=True):
    expires_in: ExpiresIn | None = None


@fields.example(name="Mira", email="mira@example.com", password="five of a kind")
class RegisterBody(Body, kw_only=True):
    name: Name
    email: Email
    password: Password
    captcha_id: (
        Annotated[Word, doc("From `GET /v1/captcha`, where the site asks for one.")] | None
    ) = None
    captcha_answer: Annotated[Word, doc("The six digits of that captcha.")] | None = None
    language: Language = "en"


@fields.example(login="Mira", password="five of a kind")
class SignInBody(Body, kw_only=True):
    login: Login
    password: Password


class IdTokenBody(Body, kw_only=True):
    token: Annotated[str, doc("An OpenID Connect ID token.")]


class BackendSessionBody(Body, kw_only=True):
    external_id: Annotated[Line, doc("The user's id in your own system.")]
    name: Name | None = None
    guest_token: (
        Annotated[Line, doc("A guest's token. If the id is new, that guest becomes its player.")]
        | None
    ) = None
    lock_name: (
        Annotated[bool, doc("True makes the name follow `name` alone, until false is sent.")] | None
    ) = None
    expires_in: (
        Annotated[int, Meta(ge=1, le=366 * 24 * 3600), doc("Seconds until the session ends.")]
        | None
    ) = None
    link: Annotated[bool, doc("Asks for a link that signs the player in on the site.")] = False


class RemindersBody(Body, kw_only=True):
    language: Language = "en"


@fields.example(current_password="five of a kind", password="a large straight")
class PasswordBody(Body, kw_only=True):
    current_password: CurrentPassword
    password: Password


@fields.example(name="Mira K")
class NameBody(Body, kw_only=True):
    name: Name


@fields.example(email="mira@example.org", current_password="five of a kind")
class EmailBody(Body, kw_only=True):
    email: Email
    current_password: CurrentPassword
    language: Language = "en"


class ConfirmationRequestBody(Body, kw_only=True):
    language: Language = "en"


class CodeBody(Body, kw_only=True):
    code: MailedCode


@fields.example(login="mira@example.com", language="bg")
class ResetRequestBody(Body, kw_only=True):
    login: Login
    language: Language = "en"


class ResetBody(Body, kw_only=True):
    code: MailedCode
    password: Password


class ReadBody(Body, kw_only=True):
    up_to: (
        Annotated[
            str,
            Meta(max_length=200),
            doc("The id of the newest item seen. Without it, all are marked."),
        ]
        | None
    ) = None


def parse(raw: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        return decoder.decode(raw.removeprefix(BOM))
    except msgspec.ValidationError as error:
        fault = with_choices(error, decoder.type)
        raise Refusal("invalid_request", f"{fault}. Correct that field.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("invalid_request", f"Send JSON in UTF-8: {error}.") from None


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


def _held(field: str, positions: list[int]) -> tuple[int, ...]:
    if len(set(positions)) < len(positions):
        raise invalid(field, "names a position twice; send positions from 0 to 4, not faces")
    return tuple(sorted(positions))
