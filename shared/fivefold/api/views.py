"""What the API answers."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from fivefold.api.events import Event, Result

Item = TypeVar("Item")
Status = Literal["challenged", "playing", "finished", "declined"]
OPEN = ("challenged", "playing")
"""The statuses of a game that has not ended."""
RatingChangeKind = Literal["played", "undone", "restored"]
PeriodKind = Literal["day", "week", "month", "all-time"]
InboxKind = Literal["challenged", "accepted", "declined", "finished"]


class Page(Struct, Generic[Item]):
    """Pass `next` as `?cursor=` for the following page."""

    items: list[Item]
    next: str | None = None


class Turn(Struct, omit_defaults=True, gc=False):
    """`claims_at` is there only with `auto_claim`."""

    player: str
    throws: int
    dice: tuple[int, ...]
    held: tuple[int, ...]
    deadline: str | None
    options: dict[str, int]
    claims_at: str | None = None


class Seat(Struct, gc=False):
    player: str
    accepted: bool
    forfeited: bool
    card: dict[str, int]
    upper_total: int
    upper_bonus: int
    extra_bonus: int
    total: int
    result: Result | None


class Game(Struct, omit_defaults=True, gc=False):
    """`expires_at`, `auto_claim`, `voided` and `unrated` are there only where they apply."""

    id: str
    rules: str
    practice: bool
    status: Status
    version: int
    created_at: str
    turn_seconds: int | None
    commitment: str
    seed: str | None
    turn: Turn | None
    seats: list[Seat]
    expires_at: str | None = None
    auto_claim: bool = False
    voided: bool = False
    unrated: bool = False


class Events(Struct):
    items: list[Event]


class Rules(Struct):
    id: str
    name: str
    boxes: list[str]
    upper_target: int
    upper_bonus: int


class Player(Struct):
    id: str
    name: str
    guest: bool
    bot: bool


class Session(Struct):
    token: str
    player: Player


class Stats(Struct):
    """`games` counts full cards. Wins, ties and losses count challenges."""

    games: int
    best: int | None
    average: float | None
    wins: int
    ties: int
    losses: int


class Title(Struct):
    """A closed month whose board the player leads."""

    rules: str
    period: str


class Cup(Struct):
    """A tournament that the player has won."""

    tournament: str
    name: str
    at: str


class Rating(Struct):
    """Glicko-2, for one rule set."""

    rating: float
    deviation: float
    games: int
    provisional: bool


class RatingChange(Struct):
    game: str
    at: str
    before: float
    after: float
    kind: RatingChangeKind


class RatingRow(Struct):
    rank: int
    player: Player
    rating: float
    deviation: float
    games: int


class RatingBoard(Struct):
    rules: str
    total: int
    items: list[RatingRow]
    next: str | None
    previous: str | None


class _RatedPlayer(Player, kw_only=True):
    ratings: dict[str, Rating] = {}


class Profile(_RatedPlayer):
    stats: dict[str, Stats]


class Me(Profile):
    email: str | None
    unread: int
    email_confirmed: bool = False
    pending_email: str | None = None
    titles: list[Title] = []
    external: bool = False
    reminders: bool = False
    cups: list[Cup] = []


class FullProfile(Profile):
    titles: list[Title] = []
    cups: list[Cup] = []


class Rival(Struct):
    """A player's record against one opponent."""

    opponent: Player
    wins: int
    ties: int
    losses: int


class InboxItem(Struct):
    """`player` is who challenged, accepted or declined; null for a finished game."""

    id: str
    kind: InboxKind
    game: str
    rules: str
    player: Player | None
    at: str
    read: bool


class Inbox(Struct):
    items: list[InboxItem]
    next: str | None
    unread: int


class MeSnapshot(Struct, tag_field="type", tag="snapshot"):
    """The newest active games, and the inbox's first page."""

    games: list[Game]
    inbox: Inbox


class MeGame(Struct, tag_field="type", tag="game"):
    """One of my games began, ended, or passed to another turn."""

    game: Game


class MeInbox(Struct, tag_field="type", tag="inbox"):
    inbox: Inbox


MeChange = MeSnapshot | MeGame | MeInbox


class Row(Struct):
    rank: int
    player: Player
    score: int
    game: str
    finished_at: str


class Board(Struct):
    rules: str
    period: str
    time_zone: str
    ends_at: str | None
    total: int
    items: list[Row]
    next: str | None
    previous: str | None = None


class NamedBoardInfo(Struct):
    name: str
    titles: dict[str, str]
    combine: str
    periods: list[PeriodKind]
    building: bool
    stopped: bool


class NamedRow(Struct):
    rank: int
    player: Player
    score: int | float
    game: str
    finished_at: str


class NamedBoard(Struct):
    name: str
    titles: dict[str, str]
    period: str
    time_zone: str
    ends_at: str | None
    building: bool
    stopped: bool
    total: int
    items: list[NamedRow]
    next: str | None
    previous: str | None


class Periods(Struct):
    """`all-time` first, then the months, newest first."""

    rules: str
    time_zone: str
    current: str
    items: list[str]


class Captcha(Struct):
    """`image` is a data URL; `audio` is the path of the same digits spoken."""

    id: str
    image: str
    audio: str


class Invitation(Struct):
    """A duel offered to whoever has the link. `game` is set once someone has accepted."""

    id: str
    player: Player
    rules: str
    practice: bool
    turn_seconds: int | None
    game: str | None
    created_at: str
    expires_at: str
    auto_claim: bool = False


class Search(Struct):
    """Your search for an opponent. `rules`, `turn_seconds` and `since` are null while `idle`."""

    status: Literal["idle", "waiting", "matched"]
    game: str | None = None
    rules: str | None = None
    turn_seconds: int | None = None
    since: str | None = None


class Pool(Struct):
    rules: str
    turn_seconds: int
    waiting: int


class Site(Struct):
    """What this installation has switched on."""

    version: str
    time_zone: str
    captcha: bool
    password_reset: bool


class Health(Struct):
    status: str
