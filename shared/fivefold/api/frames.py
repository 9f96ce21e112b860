"""The messages of `/v1/ws`. A command's frame is its HTTP body with an id, a game and a key."""

from typing import Annotated

from msgspec import Meta, Struct

from fivefold.api import bodies
from fivefold.api.bodies import MAX_KEY_LENGTH, Body, Version, Word
from fivefold.api.events import Event, FinishedGame
from fivefold.api.problems import Problem
from fivefold.api.tournaments import TournamentEvent
from fivefold.api.views import Board, Game, MeChange, NamedBoard, Player, RatingBoard

Id = Annotated[str, Meta(max_length=128)]
Key = Annotated[str, Meta(min_length=1, max_length=MAX_KEY_LENGTH)]


class AuthFrame(Body, tag="auth", kw_only=True):
    id: Id
    token: bodies.Line


class PingFrame(Body, tag="ping", kw_only=True):
    """For browsers, which cannot see the protocol's own pings."""

    id: Id
    ready: bool = False


class StartFrame(bodies.StartBody, tag="start", kw_only=True):
    id: Id
    key: Key | None = None


class ChallengeFrame(bodies.ChallengeBody, tag="challenge", kw_only=True):
    id: Id
    key: Key | None = None


class AcceptFrame(bodies.AcceptBody, tag="accept", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class DeclineFrame(bodies.DeclineBody, tag="decline", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class RollFrame(bodies.RollBody, tag="roll", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class HoldFrame(bodies.HoldBody, tag="hold", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class ScoreFrame(bodies.ScoreBody, tag="score", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class ForfeitFrame(bodies.ForfeitBody, tag="forfeit", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class ClaimFrame(bodies.ClaimBody, tag="claim", kw_only=True):
    id: Id
    game: Word
    key: Key | None = None


class UnwatchFrame(Body, tag="unwatch", kw_only=True):
    """Name exactly one of `game`, `board`, `tournament` and the switches."""

    id: Id
    game: Word | None = None
    board: Word | None = None
    tournament: Word | None = None
    me: bool = False
    names: bool = False
    results: bool = False


class WatchFrame(UnwatchFrame, tag="watch", kw_only=True):
    """Name exactly one thing. Events begin after `after`, and a `board` gives `limit` rows."""

    after: Version = 0
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    cursor: Annotated[str, Meta(max_length=4096)] = ""
    include: Word = ""
    rules: Annotated[str, Meta(max_length=256)] = ""
    since: Word = ""


MoveFrame = (
    AcceptFrame | DeclineFrame | RollFrame | HoldFrame | ScoreFrame | ForfeitFrame | ClaimFrame
)
CommandFrame = StartFrame | ChallengeFrame | MoveFrame
ClientFrame = AuthFrame | PingFrame | WatchFrame | UnwatchFrame | CommandFrame


class Reply(Struct, omit_defaults=True):
    """`id` is null only where the request's own could not be read."""

    id: str | None
    ok: bool
    game: Game | None = None
    error: Problem | None = None


class EventPush(Struct):
    event: Event


class BoardPush(Struct):
    """`watch` is the board's name as it was watched, so `current` stays `current`."""

    watch: str
    board: Board


class RatingBoardPush(Struct):
    """For a watch of `ratings/RULES`."""

    watch: str
    board: RatingBoard


class NamedBoardPush(Struct):
    """For a watch of `NAME/PERIOD`."""

    watch: str
    board: NamedBoard


class ResultPush(Struct):
    cursor: str
    result: FinishedGame


class TournamentPush(Struct):
    tournament_event: TournamentEvent


class MePush(Struct):
    me: MeChange


class NamePush(Struct):
    renamed: Player


ServerFrame = (
    Reply
    | EventPush
    | BoardPush
    | RatingBoardPush
    | NamedBoardPush
    | ResultPush
    | TournamentPush
    | MePush
    | NamePush
)
