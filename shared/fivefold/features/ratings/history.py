"""Where the rating stream and its projection are kept, and how they are read."""

from collections.abc import Sequence
from typing import NamedTuple, Self, cast

import msgspec

from fivefold import times
from fivefold.api import views
from fivefold.engine import projections
from fivefold.engine.partition import Partition
from fivefold.engine.projections import Generation, Projection
from fivefold.engine.subscription import Log
from fivefold.features.boards.rows import BOARD_FAMILIES
from fivefold.features.ratings.entries import UNRATED, Entry, Rating, decode, is_provisional
from fivefold.features.rule_sets import catalogue
from fivefold.store.connection import Request
from fivefold.store.opening import Store

PARTITION = Partition("rated", "e", "")
"""It has only a log, which is the rating stream, and the rater's checkpoints."""
LOG = Log(PARTITION.name, PARTITION.log, decode)
RATER = "rater"
RATINGS = Projection(
    "ratings",
    {
        **BOARD_FAMILIES,
        "rating": "hash",
        "opponents": "hash",
        "history": "zset",
        "history_evicted": "hash",
    },
    evicts="history",
    namespace="ratings/",
)
DIFFERENT = "different"
"""A hash of opponents counts a player's games against each. This field counts the opponents."""

_decode = msgspec.json.Decoder(Rating).decode


class Change(NamedTuple):
    """One entry, for one of its players. As text it sorts in the stream's order."""

    number: int
    kind: views.RatingChangeKind
    game: str
    at: int
    before: float
    after: float

    def __str__(self) -> str:
        return ":".join([f"{self.number:013}", *map(str, self[1:])])

    @classmethod
    def read(cls, member: bytes) -> Self:
        number, kind, game, at, before, after = member.decode().split(":")
        return cls(
            int(number),
            cast(views.RatingChangeKind, kind),
            game,
            int(at),
            float(before),
            float(after),
        )

    def view(self) -> views.RatingChange:
        return views.RatingChange(
            self.game,
            times.to_text(self.at),
            round(self.before, 2),
            round(self.after, 2),
            self.kind,
        )


def changes_in(number: int, entry: Entry) -> list[tuple[str, Change]]:
    """Gives an entry's change for each player whose rating it moves."""
    game, before, after = entry.duel.game, entry.before, entry.after
    return [
        (
            entry.duel.players[seat],
            Change(number, entry.kind, game, entry.at, before[seat].rating, after[seat].rating),
        )
        for seat in entry.moved_seats
    ]


def board_of(rules: str) -> str:
    return f"{RATINGS.name}/{rules}"


def history_of(player: str, rules: str) -> str:
    return f"{player}:{rules}"


def deviation_of(rating: Rating, now: int) -> float:
    return round(rating.skill_at(now).deviation, 2)


async def read_at_checkpoint(
    store: Store, wanted: Sequence[tuple[str, str]]
) -> tuple[int, list[Rating]]:
    """By player and rule set, with a position in the stream that they have reached."""

    def requests(live: Generation) -> list[Request]:
        reads: list[Request] = [("HGET", live.key("rating", rules), one) for one, rules in wanted]
        return [("HGET", live.checkpoints, LOG.name), *reads]

    checkpoint, *found = await projections.read(store, RATINGS, requests)
    return int(checkpoint or 0), [_decode(one) if one else UNRATED for one in found]


async def read_ratings(store: Store, players: Sequence[str], rules: str) -> list[Rating]:
    return (await read_at_checkpoint(store, [(player, rules) for player in players]))[1]


async def read_views(store: Store, players: Sequence[str]) -> list[dict[str, views.Rating]]:
    """Returns each player's ratings, by rule set."""
    listed = await catalogue.read_all(store)

    def requests(live: Generation) -> list[Request]:
        return [
            request
            for player in players
            for rules in listed
            for request in (
                ("HGET", live.key("rating", rules), player),
                ("HGET", live.key("opponents", history_of(player, rules)), DIFFERENT),
            )
        ]

    def view(stored: bytes | None, opponents: bytes | None) -> views.Rating:
        rating = _decode(stored) if stored else UNRATED
        return views.Rating(
            rating=round(rating.rating, 2),
            deviation=deviation_of(rating, store.clock.now()),
            games=rating.games,
            provisional=is_provisional(rating.games, int(opponents or 0)),
        )

    found = await projections.read(store, RATINGS, requests)
    shown = map(view, found[::2], found[1::2])
    return [{rules: next(shown) for rules in listed} for _ in players]


async def read_changes(
    store: Store, player: str, rules: str, before: int | None, limit: int
) -> list[Change]:
    """The newest first, from just before a position in the stream."""
    owner, before = history_of(player, rules), before or 10**13 - 1

    def requests(live: Generation) -> list[Request]:
        return [
            projections.newest(live.key("history", owner), f"{before:013}", limit),
            ("HGET", live.key("history_evicted"), owner),
        ]

    rows, evicted = await projections.read(store, RATINGS, requests)
    changes = list(map(Change.read, rows))
    if evicted and len(changes) < limit:
        older = await store.archive.fetch(
            "SELECT number, kind, game, at, rating_before, rating_after FROM ratings"
            " WHERE player = ? AND rules = ? AND number < ? ORDER BY number DESC LIMIT ?",
            player,
            rules,
            changes[-1].number if changes else before,
            limit - len(changes),
        )
        changes += [Change(*row) for row in older]
    return changes
