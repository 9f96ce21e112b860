"""What each log entry means for each projection: a file for each, with a function `project`."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from fivefold.catalogue import ACCOUNT_LOG
from fivefold.engine.subscription import Log
from fivefold.features.games.history import LogEntry, decode_log_entry
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.actions import Action, Correction
from fivefold.features.players.accounts import AccountChange, decode_change
from fivefold.features.ratings import entries as rated
from fivefold.features.ratings.history import LOG as RATED_LOG
from fivefold.features.tournaments import history as tournament_history
from fivefold.plugins import Board
from fivefold.store.opening import Store
from fivefold_ranking.changes import Changes
from fivefold_ranking.projections import (
    boards,
    inbox,
    lists,
    named,
    playing,
    profiles,
    ratings,
    tournaments,
)

AnyEntry = LogEntry | AccountChange | Action | rated.Entry | tournament_history.LogEntry

_PROJECT = {
    "boards": boards.project,
    "profiles": profiles.project,
    "lists": lists.project,
    "inbox": inbox.project,
    "playing": playing.project,
}
_EVICT = {"lists": lists.evict, "inbox": inbox.evict}
# Such values are damage, which `fivefold audit` reports. Boards go on.
_NO_SENSE = (ValueError, LookupError, OverflowError, OSError)


def decoder_for(log: Log) -> Callable[[bytes], AnyEntry]:
    if log == record.LOG:
        return actions.decode
    if log == tournament_history.LOG:
        return tournament_history.decode_log_entry
    if log.stream == RATED_LOG.stream:
        return rated.decode
    return decode_change if log == ACCOUNT_LOG else decode_log_entry


async def project_all(
    store: Store, numbers: Sequence[int], entries: Sequence[AnyEntry], changes: Changes
) -> None:
    """Entries of one log, with their places in it."""
    games = [entry for entry in entries if isinstance(entry, LogEntry)]
    if games and isinstance(board := changes.generation.projection.source, Board):
        await named.project(store, board, games, changes)
        return
    for number, entry in zip(numbers, entries, strict=True):
        project(number, entry, changes)


def project(number: int, entry: AnyEntry, changes: Changes) -> None:
    if isinstance(entry, AccountChange):
        changes.hide(entry.player, entry.hidden)
    elif isinstance(entry, tournament_history.LogEntry):
        tournaments.project(entry, changes)
    elif isinstance(entry, rated.Entry):
        with suppress(*_NO_SENSE):
            ratings.project(number, entry, changes)
    elif isinstance(entry, LogEntry):
        with suppress(*_NO_SENSE):
            _PROJECT[changes.generation.projection.name](entry, changes)


def evict(number: int, entry: AnyEntry, changes: Changes) -> None:
    with suppress(*_NO_SENSE):
        if isinstance(entry, LogEntry):
            _EVICT[changes.generation.projection.name](entry, changes)
        elif isinstance(entry, rated.Entry):
            ratings.evict(number, entry, changes)


def corrections_in(entries: Sequence[AnyEntry]) -> list[Correction]:
    """`fivefold_ranking.corrections` projects these, since they need a look at history."""
    return [one.correction for one in entries if isinstance(one, Action) and one.correction]
