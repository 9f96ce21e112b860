"""Ratings: the rater gives rated duels one order, and a projection shows the result."""

from collections.abc import AsyncIterator, Iterator

from msgspec.structs import asdict

from fivefold.engine.archiver import Archivable
from fivefold.features.boards.projection import hide
from fivefold.features.changes import each
from fivefold.features.declaration import Feature, History, Projected
from fivefold.features.players import accounts
from fivefold.features.ratings import entries, history, projection, rater
from fivefold.features.ratings.audit import check_ratings
from fivefold.features.rule_sets import catalogue
from fivefold.store.archive import Row
from fivefold.store.opening import Store

_PAGE = 100


def _rows(entry: entries.Entry) -> Iterator[tuple[str, Row]]:
    for player, (_, *change) in history.changes_in(0, entry):
        yield "ratings", (player, entry.duel.rules, *change)


async def _rating_changes(store: Store, player: str) -> AsyncIterator[object]:
    for rules in await catalogue.read_all(store):
        before = None
        while changes := await history.read_changes(store, player, rules, before, _PAGE):
            for change in changes:
                yield {"rules": rules} | asdict(change.view())
            before = changes[-1].number


async def _ratings(store: Store, player: str) -> object:
    return (await history.read_views(store, [player]))[0]


RATINGS = Feature(
    "ratings",
    History(
        partitions=lambda _: [history.PARTITION],
        entries=Archivable(
            entries.decode,
            time_of=lambda entry: entry.at,
            plain_rows=_rows,
            tables={"ratings": ("player", "rules", "number")},
        ),
    ),
    projections=[
        Projected(
            history.RATINGS,
            follows=lambda _: {history.LOG: projection.project, accounts.LOG: hide},
            evict=each(projection.evict),
            check="rating",
        )
    ],
    ranking_jobs=lambda store: [rater.rating(store)],
    readers={history.RATER: rater.read_checkpoints},
    audit=check_ratings,
    export={"ratings": _ratings, "rating_changes": _rating_changes},
)
