"""What a migration does, in order."""

from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from fivefold.migrations import (
    anchors,
    archive,
    cancellations,
    links,
    origins,
    players,
    projections,
    ratings,
    rivals,
    silence,
    solos,
    tournaments,
)
from fivefold.store.opening import Store


class Step(NamedTuple):
    format: int
    """It runs on a store, or a restored backup, whose format is lower than this."""
    name: str
    run: Callable[[Store], AsyncIterator[int]]
    """It yields how many things it has handled since it last yielded.

    It must be safe to interrupt and to repeat, work when the store's memory is full, and do no
    harm to data that is up to date already.
    """


STEPS = (
    Step(3, "check and list a Cluster's anchors", anchors.adopt),
    Step(3, "update the archive's tables", archive.upgrade),
    Step(3, "drop the old index of logins", players.drop_logins),
    Step(2, "index the players", players.reindex),
    Step(3, "give each projection its own checkpoints", projections.split),
    Step(3, "turn links into invitations", links.adopt),
    Step(3, "list the open solo games", solos.fill),
    Step(3, "begin to count silence in open games", silence.begin),
    Step(3, "sort each player's rivals", rivals.rank),
    Step(3, "note where the server's duels came from", origins.note),
    Step(3, "count the opponents behind each rating", ratings.count_opponents),
    Step(3, "list the tournaments with their winners", tournaments.list_again),
    Step(3, "remove the names of tournaments that operators cancelled", cancellations.remove_names),
)
