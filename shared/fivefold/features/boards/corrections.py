"""What a void, an unvoid or an unrating does to the boards and the profiles.

The result depends on which cards the projection has taken in. So it is worked out for exact
checkpoints in the games' logs, and written only if those still stand.
"""

from collections.abc import Iterator, Mapping

from fivefold import ids, times
from fivefold.engine.projections import Projection
from fivefold.engine.subscription import Log
from fivefold.features.boards.best_cards import BestCards, Wanted, card_logs
from fivefold.features.boards.played import Played
from fivefold.features.boards.recount import Recount
from fivefold.features.boards.rows import BOARDS, BoardRow
from fivefold.features.changes import Changes
from fivefold.features.games import history
from fivefold.features.imports import history as imports
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Action, Correction
from fivefold.features.moderation.counted import moved_cards, void_seats
from fivefold.features.players import counting
from fivefold.plugins import Board
from fivefold.store.opening import Store

_Card = tuple[Wanted, BoardRow]


async def project(store: Store, actions: Mapping[int, Action], changes: Changes) -> None:
    found = [one.correction for one in actions.values() if one.correction]
    if isinstance(changes.generation.projection.source, Board):
        found = [one for one in found if not ids.is_imported(one.game)]
    if not found:
        return
    logs, end, memory = card_logs(store), max(actions), changes.memory
    by_position = sorted(found, key=lambda one: one.follows)
    needed = {_log_of(store, one.game): one.follows for one in by_position}
    checkpoints = await changes.read_checkpoints(store, logs, needed)
    # A try that was overtaken goes on from where it was.
    if memory.get("end") != end:
        memory.update(cards=await _cards_for(store, changes, found, end), end=end)
    cards = memory["cards"]
    await cards.read_up_to(checkpoints)
    _change(found, cards, changes)
    if cards.best:
        changes.standing_still = {log.name: at for log, at in zip(logs, checkpoints, strict=True)}


def _log_of(store: Store, game: str) -> Log:
    return imports.LOG if ids.is_imported(game) else history.logs(store)[ids.partition_of(game)]


async def _cards_for(
    store: Store, held: Changes, corrections: list[Correction], end: int
) -> BestCards | Recount:
    """`held` reads the projection as it stands. `end` is the position in the record after these."""
    projection = held.generation.projection
    if isinstance(board := projection.source, Board):
        played = held.memory.setdefault("played", Played(store))
        return Recount(store, board, held, corrections, end, played)
    moved = [card for one in corrections for card in _cards_moved(one, projection, store.time_zone)]
    wanted = await _at_stake(store, held, moved)
    latest = await standings.corrected_up_to(store, end) if wanted else {}
    return BestCards(store, wanted, void_seats(latest.values()))


def _change(corrections: list[Correction], cards: BestCards | Recount, changes: Changes) -> None:
    if isinstance(cards, Recount):
        cards.project(changes)
        return
    if changes.generation.projection == BOARDS:
        for (player, rules, period), row in cards.best.items():
            changes.replace_row(f"{rules}/{period}", player, row)
        return
    for one in corrections:
        counting.correct(one, changes)
    for (player, rules, _), row in cards.best.items():
        changes.put(changes.key("stats", player), f"{rules}:best", row.score if row else None)


async def _at_stake(store: Store, held: Changes, moved: list[_Card]) -> set[Wanted]:
    """A card that is worse than its player's best changes nothing, and needs no look at history."""
    cards = [wanted for wanted, _ in moved]
    if held.generation.projection == BOARDS:
        fields = [(held.key("best", f"{rules}/{period}"), who) for who, rules, period in cards]
        found = zip(moved, await held.read_fields(store, fields), strict=True)
        return {wanted for (wanted, row), best in found if best is None or str(row) <= best}
    fields = [(held.key("stats", who), f"{rules}:best") for who, rules, _ in cards]
    found = zip(moved, await held.read_fields(store, fields), strict=True)
    return {wanted for (wanted, row), best in found if row.score >= int(best or 0)}


def _cards_moved(one: Correction, projection: Projection, time_zone: str) -> Iterator[_Card]:
    for player, total, _ in moved_cards(one):
        if not (projection == BOARDS and ids.is_bot(player)):
            row = BoardRow(total, one.finished_at, one.game, player)
            yield (player, one.rules, times.ALL_TIME), row
            if projection == BOARDS:
                yield (player, one.rules, times.month_of(one.finished_at, time_zone)), row
