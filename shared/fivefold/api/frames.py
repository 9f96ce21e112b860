"""The messages of `/v1/ws`. A command's frame is its HTTP body with an id, a game and a key."""

from typing import Annotated

from msgspec import Meta, Struct

from fivefold.api import bodies, fields
from fivefold.api.bodies import LINE, MAX_KEY_LENGTH, WORD, Body, Since, Version, Word
from fivefold.api.changes import Change
from fivefold.api.events import Event, FinishedGame
from fivefold.api.fields import doc
from fivefold.api.problems import Problem
from fivefold.api.tournaments import TournamentEvent
from fivefold.api.views import Board, Game, MeChange, NamedBoard, Player, RatingBoard

Id = Annotated[str, Meta(max_length=128), doc("Any text of yours. The reply has the same.")]
GameId = Annotated[fields.GameId, WORD]
Key = Annotated[
    str,
    Meta(min_length=1, max_length=MAX_KEY_LENGTH),
    doc("An idempotency key: the same key has its effect once."),
]

WatchedName = Annotated[str, doc("The board's name as it was watched.")]


class AuthFrame(Body, tag="auth", kw_only=True):
    id: Id
    token: Annotated[fields.Token, LINE]
    spectator: Annotated[
        bool, doc("The socket is no sign that its player is present, as on a wall display.")
    ] = False


class PingFrame(Body, tag="ping", kw_only=True):
    """For browsers, which cannot see the protocol's own pings."""

    id: Id
    ready: Annotated[
        bool,
        doc("Asks for `unavailable` if the store, or a game or ranking service, is not working."),
    ] = False


class StartFrame(bodies.StartBody, tag="start", kw_only=True):
    id: Id
    key: Key | None = None


class ChallengeFrame(bodies.ChallengeBody, tag="challenge", kw_only=True):
    id: Id
    key: Key | None = None


class AcceptFrame(bodies.AcceptBody, tag="accept", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class DeclineFrame(bodies.DeclineBody, tag="decline", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class RollFrame(bodies.RollBody, tag="roll", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class HoldFrame(bodies.HoldBody, tag="hold", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class ScoreFrame(bodies.ScoreBody, tag="score", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class ForfeitFrame(bodies.ForfeitBody, tag="forfeit", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class ClaimFrame(bodies.ClaimBody, tag="claim", kw_only=True):
    id: Id
    game: GameId
    key: Key | None = None


class UnwatchFrame(Body, tag="unwatch", kw_only=True):
    """Name exactly one of `game`, `board`, `tournament` and the switches."""

    id: Id
    game: GameId | None = None
    board: Annotated[Word, doc("Such as `general/current` or `ratings/general`.")] | None = None
    tournament: Annotated[fields.TournamentId, WORD] | None = None
    me: Annotated[bool, doc("Your own games and inbox. It needs `auth`.")] = False
    names: Annotated[bool, doc("Players whose names change.")] = False
    results: Annotated[bool, doc("True for the feed of results.")] = False
    changes: Annotated[bool, doc("True for the feed of changes.")] = False


@fields.example(id="a", type="watch", board="general/current", limit=10)
class WatchFrame(UnwatchFrame, tag="watch", kw_only=True):
    """Name exactly one thing. Events begin after `after`, and a `board` gives `limit` rows."""

    after: Annotated[Version, doc("Only events after this version.")] = 0
    limit: Annotated[int, Meta(ge=1, le=100), doc("How many at most.")] = 20
    cursor: Annotated[str, Meta(max_length=4096), doc("The place in the feed to go on from.")] = ""
    include: Annotated[Word, doc("`events` adds each game's events.")] = ""
    rules: Annotated[
        str, Meta(max_length=256), doc("Only results under these rule sets, separated by commas.")
    ] = ""
    since: Since = ""


MoveFrame = (
    AcceptFrame | DeclineFrame | RollFrame | HoldFrame | ScoreFrame | ForfeitFrame | ClaimFrame
)
CommandFrame = StartFrame | ChallengeFrame | MoveFrame
ClientFrame = AuthFrame | PingFrame | WatchFrame | UnwatchFrame | CommandFrame


class Reply(Struct, omit_defaults=True):
    """`id` is null only where the request's own could not be read."""

    id: Annotated[str | None, doc("That of the frame that it answers.")]
    ok: Annotated[bool, doc("Whether it was carried out.")]
    game: Annotated[Game | None, doc("For a command, the game after it.")] = None
    error: Annotated[Problem | None, doc("Why it was refused, if `ok` is false.")] = None


class EventPush(Struct):
    event: Annotated[Event, doc("The next event of a watched game.")]


class BoardPush(Struct):
    """`watch` is the board's name as it was watched, so `current` stays `current`."""

    watch: WatchedName
    board: Annotated[Board, doc("The board as it is now.")]


class RatingBoardPush(Struct):
    """For a watch of `ratings/RULES`."""

    watch: WatchedName
    board: Annotated[RatingBoard, doc("The board as it is now.")]


class NamedBoardPush(Struct):
    """For a watch of `NAME/PERIOD`."""

    watch: WatchedName
    board: Annotated[NamedBoard, doc("The board as it is now.")]


class ResultPush(Struct):
    cursor: Annotated[str, doc("The place in the feed to go on from.")]
    result: Annotated[FinishedGame, doc("A finished game.")]


class ChangePush(Struct):
    cursor: Annotated[str, doc("The place in the feed to go on from.")]
    change: Annotated[Change, doc("A game, player, month or tournament, as it is now.")]


class TournamentPush(Struct):
    tournament_event: Annotated[TournamentEvent, doc("An event of a watched tournament.")]


class MePush(Struct):
    me: Annotated[MeChange, doc("A snapshot, or a change since.")]


class NamePush(Struct):
    renamed: Annotated[Player, doc("A player whose name has changed.")]


ServerFrame = (
    Reply
    | EventPush
    | BoardPush
    | RatingBoardPush
    | NamedBoardPush
    | ResultPush
    | ChangePush
    | TournamentPush
    | MePush
    | NamePush
)
