"""Each player's statistics, and their results against each opponent."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from fivefold import ids
from fivefold.api.events import Result
from fivefold.features.changes import Changes
from fivefold.features.games.events import FinalSeat, GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.moderation.actions import Correction, Standing
from fivefold.features.moderation.counted import counted

_PLACES: dict[Result | None, int] = {"win": 2, "tie": 1, "loss": 0}

Tally = Counter[tuple[str, str | None, str]]
"""Amounts by player, rival and field. A field of the player's own statistics has no rival."""


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    if isinstance(event := entry.event, GameFinished) and entry.is_ranked:
        _write(tally(entry.players, event.seats, Standing()), entry.rules, changes)
        for player, seat in zip(entry.players, event.seats, strict=True):
            if seat.full_card:
                changes.raise_to(changes.key("stats", player), f"{entry.rules}:best", seat.total)


def correct(one: Correction, changes: Changes) -> None:
    """Counts what a correction changes, but for the best cards."""
    if one.is_ranked:
        difference = tally(one.players, one.seats, one.after)
        difference.subtract(tally(one.players, one.seats, one.before))
        if ids.is_imported(one.game):
            difference[one.players[0], None, "imported"] = difference[one.players[0], None, "games"]
        _write(difference, one.rules, changes)


def tally(players: Sequence[str], seats: Sequence[FinalSeat], standing: Standing) -> Tally:
    """What one game adds. Two who both lost at a table get no result between them."""
    found, counts_as = Tally(), counted(seats, standing)
    for player, seat, own in zip(players, seats, counts_as, strict=True):
        if own.card:
            found[player, None, "games"], found[player, None, "sum"] = 1, seat.total
        if own.result:
            found[player, None, own.result] = 1
    for one, other in permutations(range(len(seats)), 2):
        mine, theirs = (_PLACES.get(seats[seat].result, 0) for seat in (one, other))
        result = "tie" if mine == theirs else "win" if mine > theirs else "loss"
        is_forgiven = result == "loss" and counts_as[other].void
        if counts_as[one].result and (mine or theirs) and not is_forgiven:
            found[players[one], players[other], result] = 1
    return found


def _write(amounts: Tally, rules: str, changes: Changes) -> None:
    for (player, rival, field), amount in amounts.items():
        if rival is None:
            changes.count(changes.key("stats", player), f"{rules}:{field}", amount)
        elif amount:
            changes.count_against(player, rival, field, amount)
