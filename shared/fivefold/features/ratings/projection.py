"""Each player's ratings and their history, and the board of those that are not provisional."""

import msgspec

from fivefold.features.boards.rows import ScoreRow
from fivefold.features.changes import Changes
from fivefold.features.ratings.entries import Entry
from fivefold.features.ratings.history import board_of, changes_in, history_of


def project(number: int, entry: Entry, changes: Changes) -> None:
    rules = entry.duel.rules
    for (player, change), rating in zip(changes_in(number, entry), entry.after, strict=True):
        changes.put(changes.key("rating", rules), player, msgspec.json.encode(rating).decode())
        changes.add(changes.key("history", history_of(player, rules)), str(change))
        row = ScoreRow(rating.rating, rating.played_at, "", player)
        changes.replace_row(board_of(rules), player, None if rating.provisional else row)


def evict(number: int, entry: Entry, changes: Changes) -> None:
    for player, change in changes_in(number, entry):
        changes.evict(history_of(player, entry.duel.rules), str(change))
