"""The items of the feed of changes.

Each has all of one thing's state. Only a player has a name, so no other item goes stale when that
changes or is erased.
"""

from typing import Annotated

from msgspec import Struct

from fivefold.api import fields, rule_fields
from fivefold.api.events import Origin, Result
from fivefold.api.fields import doc
from fivefold.api.tournaments import Ending, Format, TournamentStatus
from fivefold.api.views import FinishedAt, ThePlayer


class CountedSeat(Struct, gc=False):
    player: fields.PlayerId
    card: Annotated[dict[str, int], doc("The points in each filled box. A crossed-off box has 0.")]
    upper_bonus: fields.UpperBonus
    extra_bonus: fields.ExtraBonus
    total: fields.Total
    full_card: Annotated[bool, doc("Whether every box was filled.")]
    result: Annotated[
        Result | None,
        doc("The result that counts. Null in a solo game, or if a void or a ban has taken it."),
    ]
    disqualified: fields.IsDisqualified
    ranked: Annotated[bool, doc("Whether the card counts on boards while its player is active.")]


class CountedGame(Struct, gc=False):
    """A finished game, and what it counts toward now."""

    id: fields.Id
    rules: rule_fields.RulesId
    finished_at: FinishedAt
    month: Annotated[str, doc("The month whose boards it belongs to, in the site's time zone.")]
    practice: fields.Practice
    voided: fields.IsVoided
    rated: Annotated[bool, doc("Whether it moves ratings.")]
    origin: Annotated[Origin | None, doc("How the game came about; null if not recorded.")]
    tournament: Annotated[str | None, doc("The id of the tournament that it belongs to.")]
    seats: Annotated[list[CountedSeat], fields.SEATS]
    imported: fields.IsImported = False


class Champion(Struct):
    rules: rule_fields.RulesId
    player: fields.PlayerId
    score: Annotated[int, doc("The total of the player's best full card.")]
    game: fields.GameId


class Month(Struct):
    """A month that is closed, or whose close has been taken back."""

    id: fields.Id
    period: fields.Period
    closed: Annotated[bool, doc("False while it is reopened.")]
    closed_at: Annotated[str | None, doc("When it was closed; null while it is reopened.")]
    champions: Annotated[
        list[Champion], doc("Who holds its title now, for each rule set in which somebody does.")
    ]


class Placing(Struct):
    rank: fields.Ordinal
    player: fields.PlayerId
    points: Annotated[float, doc("A win or a bye is 1, and a tie 0.5.")]


class EndedTournament(Struct):
    id: fields.Id
    name: fields.TournamentName
    status: Annotated[TournamentStatus, doc("`finished` or `cancelled`.")]
    rules: rule_fields.RulesId
    format: Annotated[Format, doc("`swiss`, `knockout` or `round_robin`.")]
    organiser: Annotated[str, doc("Who made the tournament.")]
    created_at: fields.CreatedAt
    ended_at: Annotated[str, doc("When it ended.")]
    ending: Annotated[Ending | None, doc("Why it ended.")]
    winner: Annotated[str | None, doc("Who holds its title now; null if nobody does.")]
    standings: Annotated[list[Placing], doc("Its players, the best first.")]


class GameChange(Struct, tag_field="type", tag="game", gc=False):
    game: Annotated[CountedGame, doc("The game as it is now.")]


class PlayerChange(Struct, tag_field="type", tag="player", gc=False):
    player: ThePlayer


class MonthChange(Struct, tag_field="type", tag="month"):
    month: Annotated[Month, doc("The month as it is now.")]


class TournamentChange(Struct, tag_field="type", tag="tournament"):
    tournament: Annotated[EndedTournament, doc("The tournament as it is now.")]


Change = GameChange | PlayerChange | MonthChange | TournamentChange
