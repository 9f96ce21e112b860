"""The features. Each folder declares itself in its `feature.py`, and this is the only list."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fivefold.features.declaration import Feature


@cache
def declared() -> tuple["Feature", ...]:
    """It imports when it is called, since the client needs only the games' pure modules.

    Add a feature at the end: partitions are dealt to workers in this order.
    """
    from fivefold.features.boards.feature import BOARDS
    from fivefold.features.deliveries.feature import DELIVERIES
    from fivefold.features.games.feature import GAMES
    from fivefold.features.imports.feature import IMPORTS
    from fivefold.features.invitations.feature import INVITATIONS
    from fivefold.features.moderation.feature import MODERATION
    from fivefold.features.players.feature import PLAYERS
    from fivefold.features.pools.feature import POOLS
    from fivefold.features.ratings.feature import RATINGS
    from fivefold.features.reports.feature import REPORTS
    from fivefold.features.rule_sets.feature import RULE_SETS
    from fivefold.features.tournaments.feature import TOURNAMENTS

    return (
        BOARDS,
        PLAYERS,
        GAMES,
        INVITATIONS,
        POOLS,
        RATINGS,
        TOURNAMENTS,
        MODERATION,
        DELIVERIES,
        REPORTS,
        RULE_SETS,
        IMPORTS,
    )
