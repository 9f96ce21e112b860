"""Fields that mean the same in many of the API's types, and examples of whole types.

Every field needs a description. Keep `| None` outside a type that has limits, as in
`Annotated[Word, doc(...)] | None`, or Litestar leaves the limits out. Keep it inside
for a struct, as in `Annotated[Player | None, doc(...)]`, or msgspec leaves the description out.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from msgspec import Meta

T = TypeVar("T", bound=type)

EXAMPLES: dict[str, dict[str, Any]] = {}


def doc(text: str) -> Meta:
    """Describes a field in /openapi.json and /asyncapi.json."""
    return Meta(description=text)


def example(**values: Any) -> Callable[[T], T]:
    """Gives a type its example in the API's descriptions. `Meta` can do so only for a field."""

    def register(kind: T) -> T:
        EXAMPLES[kind.__name__] = values
        return kind

    return register


ITEMS = doc("The entries, in order.")
SEATS = doc("One for each player, in the order of play.")

At = Annotated[str, doc("When it happened, in RFC 3339 and UTC.")]
AutoClaim = Annotated[
    bool, doc("The server claims a late turn by itself. It needs `turn_seconds`.")
]
Commitment = Annotated[str, doc("The SHA-256 of the secret seed that the dice come from, in hex.")]
CreatedAt = Annotated[str, doc("When it was made, in RFC 3339 and UTC.")]
Dice = Annotated[
    tuple[int, ...],
    doc("The five faces, from 1 to 6, by position. Empty before a turn's first throw."),
]
Email = Annotated[str, doc("An e-mail address of up to 254 characters. A guest has none.")]
EmailConfirmed = Annotated[bool, doc("Whether a link that was mailed to `email` has been opened.")]
Entropy = Annotated[str, doc("The player's own randomness, in hex. It goes into the throw.")]
ExtraBonus = Annotated[int, doc("Points for five equal dice after the first.")]
Friendly = Annotated[bool, doc("It was offered with `rated: false`, so it moves no rating.")]
GameId = Annotated[str, doc("A game's id.")]
Id = Annotated[str, doc("Its id. Ids are opaque.")]
IsBot = Annotated[bool, doc("Whether this is one of the server's bots.")]
IsDisqualified = Annotated[
    bool, doc("An operator has voided this seat. It counts toward nothing, nor does a loss to it.")
]
IsGuest = Annotated[bool, doc("Whether this player has not registered.")]
IsUnrated = Annotated[
    bool, doc("A ban cut into it. Its cards count, but its wins and losses do not.")
]
IsImported = Annotated[
    bool, doc("It is a result from another site. It has a total, but no moves to read or check.")
]
IsVoided = Annotated[bool, doc("An operator has voided it, so it counts toward nothing.")]
Name = Annotated[str, doc("As it is shown. A player's has 2 to 32 characters, in any script.")]
Ordinal = Annotated[int, doc("From 1.")]
Period = Annotated[str, doc("A month such as `2026-12`, or `all-time`.")]
PlayerId = Annotated[str, doc("The player's id.")]
PlayerIds = Annotated[tuple[str, ...], doc("Their ids, in the order of play.")]
Practice = Annotated[bool, doc("A practice game has hints, and counts on no board.")]
Private = Annotated[
    bool, doc("A private game is known only to its players and operators, and counts on nothing.")
]
Reason = Annotated[str, doc("Why, in up to 500 characters.")]
Seed = Annotated[str, doc("The secret that the dice came from, in hex. Null while it is secret.")]
Throws = Annotated[int, doc("How many of the turn's throws are used.")]
Token = Annotated[str, doc("Send it as `Authorization: Bearer TOKEN`, or in an `auth` frame.")]
Total = Annotated[int, doc("The boxes and the bonuses together.")]
TournamentId = Annotated[str, doc("A tournament's id.")]
TournamentName = Annotated[str, doc("The tournament's name.")]
TurnSeconds = Annotated[
    int, doc("The time for each turn, after which an opponent may claim it; null for none.")
]
Until = Annotated[
    str, doc("The first moment after the ban or the period, in ISO 8601; null for no end.")
]
UpperBonus = Annotated[int, doc("The bonus for the upper boxes.")]
Version = Annotated[
    int, doc("The number of a game's event, from 1 and without gaps; in a game, its latest.")
]
