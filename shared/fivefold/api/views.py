"""What the API answers."""

from typing import Annotated, Generic, Literal, TypeVar, get_args

from msgspec import Meta, Struct

from fivefold.api import fields, rule_fields
from fivefold.api.events import Event, Origin, Result
from fivefold.api.fields import doc
from fivefold.api.rule_sets import Rules as Rules
from fivefold.api.site import Links

Item = TypeVar("Item")
Status = Literal["challenged", "playing", "finished", "declined"]
OPEN = ("challenged", "playing")
"""The statuses of a game that has not ended."""
PlayerState = Literal["active", "banned", "erased"]
RatingChangeKind = Literal["played", "undone", "restored"]
PeriodKind = Literal["day", "week", "month", "all-time"]
InboxKind = Literal[
    "challenged", "accepted", "declined", "expired", "paired", "finished", "tournament_cancelled"
]

NextCursor = Annotated[
    str,
    doc(
        "Pass it as `cursor` for the following page. It is null on the last, except that a"
        " feed always has one, which later items will follow."
    ),
]
ExpiresAt = Annotated[str, doc("When the offer ends, if it is still unanswered.")]
Wins = Annotated[int, doc("Challenges won.")]
Ties = Annotated[int, doc("Challenges tied.")]
Losses = Annotated[int, doc("Challenges lost.")]
RatingValue = Annotated[float, doc("From 1500. Only duels between two people move it.")]
Deviation = Annotated[
    float, doc("How uncertain the rating is. It falls with games, and grows in absence.")
]
RatedGames = Annotated[int, doc("How many rated games.")]
BoardSize = Annotated[int, doc("How many players the whole board has.")]
PreviousCursor = Annotated[str, doc("Pass it as `cursor` for the rows above; null at the top.")]
Unread = Annotated[int, doc("How many items of the inbox are unread.")]
Rank = Annotated[int, doc("From 1. Of equal scores, the earlier ranks higher.")]
FinishedAt = Annotated[str, doc("When that game ended.")]
TimeZone = Annotated[str, doc("The one that months go by, such as `Europe/Sofia`.")]
BoardName = Annotated[str, doc("The board's name, such as `wins`.")]
BoardTitles = Annotated[dict[str, str], doc("Its title, by language.")]
IsBuilding = Annotated[bool, doc("Whether it is still being built from history.")]
IsStopped = Annotated[bool, doc("Whether its plugin has failed, so that it takes in no games.")]


class Page(Struct, Generic[Item]):
    items: Annotated[list[Item], fields.ITEMS]
    next: NextCursor | None = None


@fields.example(
    player="b7n2q0k4c1s9e",
    throws=2,
    dice=[3, 3, 5, 1, 3],
    held=[0, 1],
    deadline=None,
    options={"twos": 0, "threes": 9, "pair": 6},
)
class Turn(Struct, omit_defaults=True, gc=False):
    """`claims_at` is there only with `auto_claim`, and `claimable_at` only without a clock."""

    player: fields.PlayerId
    throws: fields.Throws
    dice: fields.Dice
    held: Annotated[
        tuple[int, ...], doc("The positions, from 0 to 4, that the next throw leaves alone.")
    ]
    deadline: Annotated[
        str | None, doc("When an opponent may claim this turn; null without a clock.")
    ]
    options: Annotated[
        dict[str, int],
        doc("What each box that is allowed now would give. Empty before the first throw."),
    ]
    claims_at: Annotated[
        str | None,
        doc("When the server claims this turn: the deadline, plus the time of any outage."),
    ] = None
    claimable_at: Annotated[
        str | None,
        doc("When 30 days of silence let an opponent claim."),
    ] = None


class Seat(Struct, omit_defaults=True, gc=False):
    player: fields.PlayerId
    accepted: Annotated[bool, doc("Whether this player has agreed to play.")]
    forfeited: Annotated[bool, doc("Whether this player gave up or was counted out.")]
    card: Annotated[dict[str, int], doc("The points in each filled box. A crossed-off box has 0.")]
    upper_total: Annotated[int, doc("The sum of ones to sixes.")]
    upper_bonus: fields.UpperBonus
    extra_bonus: fields.ExtraBonus
    total: fields.Total
    result: Annotated[Result | None, doc("Null until the game ends, and in a solo game.")]
    disqualified: fields.IsDisqualified = False


class Game(Struct, omit_defaults=True, gc=False):
    """`rated` is always there. The other optional fields are there only where they apply."""

    id: fields.Id
    rules: rule_fields.RulesId
    practice: fields.Practice
    status: Annotated[Status, doc("How far it has come, or how it is doing.")]
    version: fields.Version
    created_at: fields.CreatedAt
    turn_seconds: fields.TurnSeconds | None
    commitment: fields.Commitment
    seed: fields.Seed | None
    turn: Annotated[Turn | None, doc("Null unless the game is in play.")]
    seats: Annotated[list[Seat], fields.SEATS]
    expires_at: ExpiresAt | None = None
    auto_claim: fields.AutoClaim = False
    voided: fields.IsVoided = False
    unrated: fields.IsUnrated = False
    origin: Annotated[Origin | None, doc("How the game came about.")] = None
    tournament: Annotated[str | None, doc("The id of the tournament that it belongs to.")] = None
    rated: Annotated[bool | None, doc("Whether it moves ratings, or still may.")] = None
    private: fields.Private = False
    friendly: fields.Friendly = False

    imported: fields.IsImported = False


class Events(Struct):
    items: Annotated[list[Event], fields.ITEMS]


class _Named(Struct):
    id: fields.Id
    name: fields.Name
    guest: fields.IsGuest
    bot: fields.IsBot


@fields.example(id="b7n2q0k4c1s9e", name="Mira", guest=False, bot=False, state="active")
class Player(_Named, kw_only=True):
    state: Annotated[
        PlayerState, doc("A `banned` or `erased` player has a stand-in name, and is on no board.")
    ] = "active"


ThePlayer = Annotated[Player, doc("The player.")]


class Session(Struct):
    token: fields.Token
    player: ThePlayer


class BackendSession(Session, omit_defaults=True):
    expires_at: Annotated[str | None, doc("When the session ends, if it has an end.")] = None
    link: Annotated[
        str | None, doc("It signs the player in on the site, once and within five minutes.")
    ] = None


class ExternalPlayer(Struct):
    player: ThePlayer


class Stats(Struct, omit_defaults=True):
    """`games` counts full cards. Wins, ties and losses count challenges."""

    games: Annotated[int, doc("How many full cards.")]
    best: Annotated[int | None, doc("The highest total of a full card; null if there is none.")]
    average: Annotated[
        float | None, doc("The mean total of the full cards; null if there are none.")
    ]
    wins: Wins
    ties: Ties
    losses: Losses
    imported: Annotated[int, doc("How many of the cards are results from another site.")] = 0


class Title(Struct):
    """A closed month whose board the player leads."""

    rules: rule_fields.RulesId
    period: fields.Period


class Cup(Struct):
    """A tournament that the player has won."""

    tournament: fields.TournamentId
    name: fields.TournamentName
    at: fields.At


class Rating(Struct):
    """Glicko-2, for one rule set."""

    rating: RatingValue
    deviation: Deviation
    games: RatedGames
    provisional: Annotated[
        bool, doc("Whether it has under 10 games or 5 opponents. It is on no board then.")
    ]


class RatingChange(Struct):
    game: fields.GameId
    at: fields.At
    before: Annotated[float, doc("The rating before it.")]
    after: Annotated[float, doc("The rating after it.")]
    kind: Annotated[
        RatingChangeKind, doc("The game was `played`; or its change was `undone` or `restored`.")
    ]


class RatingRow(Struct):
    rank: fields.Ordinal
    player: ThePlayer
    rating: RatingValue
    deviation: Deviation
    games: RatedGames


class RatingBoard(Struct):
    rules: rule_fields.RulesId
    total: BoardSize
    items: Annotated[list[RatingRow], fields.ITEMS]
    next: NextCursor | None
    previous: PreviousCursor | None


_Titles = Annotated[
    list[Title], doc("The closed months whose boards the player leads, the newest first.")
]
_Cups = Annotated[list[Cup], doc("The latest 50 tournaments that the player has won.")]


class _RatedPlayer(Player, kw_only=True):
    ratings: Annotated[dict[str, Rating], doc("By rule set.")] = {}


class Profile(_RatedPlayer):
    stats: Annotated[dict[str, Stats], doc("By rule set.")]


class Me(Profile):
    email: fields.Email | None
    unread: Unread
    email_confirmed: fields.EmailConfirmed = False
    pending_email: Annotated[
        str | None, doc("The address that replaces `email` once its link is opened.")
    ] = None
    titles: _Titles = []
    external: Annotated[bool, doc("Whether the player signs in elsewhere.")] = False
    reminders: Annotated[bool, doc("Whether the player has asked for reminders by mail.")] = False
    cups: _Cups = []
    name_locked: Annotated[bool, doc("Whether only the player's backend may rename them.")] = False


class FullProfile(Profile):
    titles: _Titles = []
    cups: _Cups = []


class Rival(Struct):
    """A player's record against one opponent."""

    opponent: Annotated[Player, doc("The other player.")]
    wins: Wins
    ties: Ties
    losses: Losses


class InboxItem(Struct):
    """`player` is who challenged, accepted or declined; null for the other kinds."""

    id: fields.Id
    kind: Annotated[
        str,
        # Described only, so that a kind which a later server adds does not fail a client's page.
        Meta(extra_json_schema={"extra": {"enum": list(get_args(InboxKind))}}),
        doc("What has happened. Skip the kinds that you do not know."),
    ]
    game: Annotated[str | None, doc("The game's id; null for a cancelled tournament.")]
    rules: rule_fields.RulesId
    player: Annotated[Player | None, doc("The player.")]
    at: fields.At
    read: Annotated[bool, doc("Whether you have marked it as read.")]
    tournament: Annotated[str | None, doc("The id of the tournament that is cancelled.")] = None


class Inbox(Struct):
    items: Annotated[list[InboxItem], fields.ITEMS]
    next: NextCursor | None
    unread: Unread


class MeSnapshot(Struct, tag_field="type", tag="snapshot"):
    """The newest active games, and the inbox's first page."""

    games: Annotated[list[Game], doc("Your 50 newest active games.")]
    inbox: Annotated[Inbox, doc("The inbox's first page.")]


class MeGame(Struct, tag_field="type", tag="game"):
    """One of my games began, ended, or passed to another turn."""

    game: Annotated[Game, doc("The game as it is now.")]


class MeInbox(Struct, tag_field="type", tag="inbox"):
    inbox: Annotated[Inbox, doc("The inbox's first page.")]


MeChange = MeSnapshot | MeGame | MeInbox


class Row(Struct, omit_defaults=True):
    rank: Rank
    player: ThePlayer
    score: Annotated[int, doc("The total of the player's best full card.")]
    game: Annotated[str, doc("The id of the game, or of the imported result.")]
    finished_at: FinishedAt
    imported: fields.IsImported = False


class Board(Struct):
    rules: rule_fields.RulesId
    period: fields.Period
    time_zone: TimeZone
    ends_at: Annotated[str | None, doc("When the month ends; null for `all-time`.")]
    total: BoardSize
    items: Annotated[list[Row], fields.ITEMS]
    next: NextCursor | None
    previous: PreviousCursor | None = None
    at: Annotated[str | None, doc("The moment that a past board stands at; null for now.")] = None


class NamedBoardInfo(Struct):
    name: BoardName
    titles: BoardTitles
    combine: Annotated[
        str, doc("`sum`, `max`, `min` or `mean`: how a player's scores make one row.")
    ]
    periods: Annotated[list[PeriodKind], doc("The kinds of period that it is kept by.")]
    building: IsBuilding
    stopped: IsStopped
    at_least: Annotated[int, doc("How many scores a player needs for a row.")] = 1


class NamedRow(Struct):
    rank: Rank
    player: ThePlayer
    score: Annotated[
        int | float, doc("The player's scores by this board's measure, as it combines them.")
    ]
    game: fields.GameId
    finished_at: FinishedAt


class NamedBoard(Struct):
    name: BoardName
    titles: BoardTitles
    period: Annotated[str, doc("A day, a week, a month or `all-time`.")]
    time_zone: TimeZone
    ends_at: Annotated[str | None, doc("When the period ends; null for `all-time`.")]
    building: IsBuilding
    stopped: IsStopped
    total: BoardSize
    items: Annotated[list[NamedRow], fields.ITEMS]
    next: NextCursor | None
    previous: PreviousCursor | None


class Periods(Struct):
    """`all-time` first, then the months, newest first."""

    rules: rule_fields.RulesId
    time_zone: TimeZone
    current: Annotated[str, doc("This month, in the site's time zone.")]
    items: Annotated[list[str], fields.ITEMS]


class Captcha(Struct):
    id: fields.Id
    image: Annotated[str, doc("Six digits to read, as a data URL.")]
    audio: Annotated[str, doc("The path of the same digits, spoken.")]


class Invitation(Struct):
    """A duel offered to whoever has the link. `game` is set once someone has accepted."""

    id: fields.Id
    player: ThePlayer
    rules: rule_fields.RulesId
    practice: fields.Practice
    turn_seconds: fields.TurnSeconds | None
    game: Annotated[str | None, doc("The duel's id, once someone has accepted.")]
    created_at: fields.CreatedAt
    expires_at: ExpiresAt
    auto_claim: fields.AutoClaim = False
    private: fields.Private = False
    friendly: fields.Friendly = False
    rated: Annotated[bool, doc("Whether its game moves ratings, or still may.")] = True


class Search(Struct):
    """Your search for an opponent. All but `status` is null while `idle`."""

    status: Annotated[
        Literal["idle", "waiting", "matched"], doc("How far it has come, or how it is doing.")
    ]
    game: Annotated[str | None, doc("The duel's id, while `matched`.")] = None
    rules: rule_fields.RulesId | None = None
    turn_seconds: fields.TurnSeconds | None = None
    since: Annotated[str | None, doc("When the search began.")] = None
    rated: Annotated[
        bool | None, doc("Whether its game may move ratings. A guest's never does.")
    ] = None


class Pool(Struct):
    rules: rule_fields.RulesId
    turn_seconds: fields.TurnSeconds
    waiting: Annotated[int, doc("How many players wait in it.")]


class Site(Struct):
    """This site's name, links and languages, and what it has switched on."""

    name: Annotated[str, doc("What its owner calls it.")]
    links: Annotated[Links, doc("The owner's own pages.")]
    languages: Annotated[
        list[str], doc("The codes of its languages, such as `pt-BR`. The first is the default.")
    ]
    version: Annotated[str, doc("The server's release.")]
    time_zone: TimeZone
    captcha: Annotated[bool, doc("Whether registering needs a captcha.")]
    password_reset: Annotated[
        bool, doc("Whether the site sends e-mail, for resets and confirmations.")
    ]
    guests: Annotated[bool, doc("Whether people may play as guests.")] = True
    registration: Annotated[bool, doc("Whether people may register.")] = True
    access: Annotated[
        Literal["public", "members"], doc("Who may read games, players, boards and feeds.")
    ] = "public"


class Health(Struct):
    status: Annotated[str, doc("How far it has come, or how it is doing.")]
