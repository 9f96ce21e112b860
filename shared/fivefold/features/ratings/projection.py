"""Each player's ratings and their history, and the board of those that are not provisional."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec

from fivefold.features.boards.rows import ScoreRow
from fivefold.features.changes import Changes
from fivefold.features.ratings.entries import Entry, is_provisional
from fivefold.features.ratings.history import DIFFERENT, board_of, changes_in, history_of
from fivefold.store.opening import Store

_Counts = dict[tuple[str, str], int]
"""Fields of the hashes of opponents, by key and field."""


async def project(store: Store, entries: Mapping[int, Entry], changes: Changes) -> None:
    wanted = {
        (changes.key("opponents", history_of(player, entry.duel.rules)), field)
        for entry in entries.values()
        for player in entry.duel.players
        for field in (DIFFERENT, *entry.duel.players)
        if field != player
    }
    stored = await changes.read_fields(store, fields := list(wanted))
    counts = {field: int(count or 0) for field, count in zip(fields, stored, strict=True)}
    for number, entry in entries.items():
        # Such values are damage, which `fivefold audit` reports. The projection goes on.
        with suppress(ValueError, LookupError, OverflowError):
            _project(number, entry, counts, changes)
    for (key, field), count in counts.items():
        changes.put(key, field, count or None)


def _project(number: int, entry: Entry, counts: _Counts, changes: Changes) -> None:
    rules, players = entry.duel.rules, entry.duel.players
    for player, change in changes_in(number, entry):
        seat, owner = players.index(player), history_of(player, rules)
        rating, opponents = entry.after[seat], changes.key("opponents", owner)
        against = (opponents, players[1 - seat])
        had_met = counts[against] > 0
        counts[against] += -1 if entry.kind == "undone" else 1
        counts[opponents, DIFFERENT] += (counts[against] > 0) - had_met
        changes.put(changes.key("rating", rules), player, msgspec.json.encode(rating).decode())
        changes.add(changes.key("history", owner), str(change))
        row = ScoreRow(rating.rating, rating.played_at, "", player)
        is_listed = not is_provisional(rating.games, counts[opponents, DIFFERENT])
        changes.replace_row(board_of(rules), player, row if is_listed else None)


def evict(number: int, entry: Entry, changes: Changes) -> None:
    for player, change in changes_in(number, entry):
        changes.evict(history_of(player, entry.duel.rules), str(change))
