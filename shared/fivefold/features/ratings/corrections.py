"""Finds what the rater needs to follow the operators' voids: the games, and their careers."""

from collections.abc import Iterator
from typing import NamedTuple

from fivefold.api.views import RatingChangeKind
from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.features.games import rated
from fivefold.features.moderation.actions import Correction
from fivefold.features.moderation.counted import counted
from fivefold.features.ratings import entries, history
from fivefold.features.ratings.career import Career
from fivefold.features.ratings.entries import Duel, Entry
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

_PAGE = 1000
_ENTRIES_AT_ONCE = 50


class Rerating(NamedTuple):
    """The arguments of `career.corrected`, but for the ratings before it."""

    duel: Duel
    kind: RatingChangeKind
    at: int
    careers: dict[int, Career]


def changes_of(one: Correction) -> Iterator[tuple[RatingChangeKind, tuple[int, ...]]]:
    """Yields the seats for which a duel stops counting, and those for which it counts again."""
    if not rated.is_between_two_people(one.players, one.practice):
        return
    before, after = (
        {seat for seat, counts in enumerate(counted(one.seats, standing)) if counts.result}
        for standing in (one.before, one.after)
    )
    if before - after:
        yield "undone", tuple(sorted(before - after))
    if after - before:
        yield "restored", tuple(sorted(after - before))


class Careers:
    """Reads each career once. The ratings' projection must have caught up with their stream."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changes: dict[tuple[str, str], list[history.Change]] = {}
        self._careers: dict[tuple[str, str], Career] = {}
        self._played: dict[str, Entry] = {}

    @property
    def games_read(self) -> int:
        return len(self._played)

    async def reratings(self, one: Correction, at: int) -> list[Rerating]:
        """There are none for a game that was never rated."""
        found = []
        for kind, seats in changes_of(one):
            changes = await self._changes_of(one.players[seats[0]], one.rules)
            if one.game in self._played or any(change.game == one.game for change in changes):
                careers = {seat: await self._career(one.players[seat], one.rules) for seat in seats}
                found.append(Rerating(self._played[one.game].duel, kind, at, careers))
        return found

    async def _changes_of(self, player: str, rules: str) -> list[history.Change]:
        """Returns the oldest first."""
        if (player, rules) not in self._changes:
            changes: list[history.Change] = []
            while page := await history.read_changes(
                self._store, player, rules, changes[-1].number if changes else None, _PAGE
            ):
                changes += page
            self._changes[player, rules] = changes[::-1]
        return self._changes[player, rules]

    async def _career(self, player: str, rules: str) -> Career:
        if (player, rules) not in self._careers:
            changes, career = await self._changes_of(player, rules), Career(player)
            unread = (
                c.number for c in changes if c.kind == "played" and c.game not in self._played
            )
            for numbers in batched(unread, _ENTRIES_AT_ONCE):
                for entry in await all_of(map(self._entry, numbers)):
                    self._played[entry.duel.game] = entry
            for change in changes:
                if change.kind == "played":
                    career.take(self._played[change.game])
                else:
                    career.correct(change.game, change.kind)
            self._careers[player, rules] = career
        return self._careers[player, rules]

    async def _entry(self, number: int) -> Entry:
        [(_, fields)] = await streams.read(self._store, history.PARTITION.log, number - 1, 1)
        return entries.decode(fields[1])
