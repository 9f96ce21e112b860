"""Each player's best full card, for its month and for all time, and the plugins' boards."""

from collections.abc import Mapping

from fivefold import ids
from fivefold.features.boards import scoring
from fivefold.features.boards.best_cards import cards_in
from fivefold.features.changes import Changes, each
from fivefold.features.games.history import LogEntry
from fivefold.features.imports.history import Imported
from fivefold.features.players.account import AccountChange
from fivefold.plugins import Board
from fivefold.store.opening import Store


async def project(store: Store, entries: Mapping[int, LogEntry], changes: Changes) -> None:
    if isinstance(board := changes.generation.projection.source, Board):
        await scoring.project(store, board, list(entries.values()), changes)
    else:
        await each(_offer_cards)(store, entries, changes)


async def project_imported(store: Store, entries: Mapping[int, Imported], changes: Changes) -> None:
    """A plugin scores a game's moves, so an imported result is on no named board."""
    if not isinstance(changes.generation.projection.source, Board):
        await each(_offer_cards)(store, entries, changes)


async def hide(store: Store, entries: Mapping[int, AccountChange], changes: Changes) -> None:
    await changes.read_boards(store)
    for entry in entries.values():
        changes.hide(entry.player, entry.hidden)


def _offer_cards(_number: int, entry: LogEntry | Imported, changes: Changes) -> None:
    for (player, rules, period), row in cards_in(entry, changes.time_zone):
        if not ids.is_bot(player):
            changes.offer(f"{rules}/{period}", row)
