"""Who holds each tournament's title, once operators have voided games and disqualified seats.

An ended tournament takes no more events. Its projection has the winner as played, and notes the
tournaments with a disqualification, whose titles are worked out again as they are read.
"""

from collections import OrderedDict
from collections.abc import Mapping

from fivefold.features.changes import Changes
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Action
from fivefold.features.moderation.standings import read as read_standings
from fivefold.features.tournaments import history, lists, standings, use_cases
from fivefold.features.tournaments.scores import Voids
from fivefold.features.tournaments.state import Tournament
from fivefold.store.opening import Store

_KEPT = 1000
_worked_out: OrderedDict[tuple[str, int], str | None] = OrderedDict()
"""By finished tournament, and the length of the record."""


async def voids_in(store: Store, tournament: Tournament) -> Voids:
    games = {
        game: players
        for pairings in tournament.rounds
        for players, game in pairings
        if game and game in tournament.results
    }
    found = zip(games.items(), await read_standings(store, [*games]), strict=True)
    return {
        game: players if standing.voided else [players[seat] for seat in standing.disqualified]
        for (game, players), standing in found
        if standing.voided or standing.disqualified
    }


async def holders(store: Store, listed: Mapping[str, lists.Summary]) -> dict[str, str | None]:
    """Returns the holder of each finished tournament's title."""
    ends = {tournament: one.finished for tournament, one in listed.items() if one.finished}
    wins = [game for end in ends.values() for game in end.wins]
    found = zip(wins, await read_standings(store, wins), strict=True)
    voided = {game for game, standing in found if standing.voided}
    held = {one: end.winner if voided.isdisjoint(end.wins) else None for one, end in ends.items()}
    for tournament in await lists.read_disputed(store, [*ends]):
        held[tournament] = await _holder(store, tournament)
    return held


async def _holder(store: Store, tournament_id: str) -> str | None:
    if (key := (tournament_id, await record.end(store))) not in _worked_out:
        tournament = await history.read(store, tournament_id)
        _worked_out[key] = standings.champion(tournament, await voids_in(store, tournament))
        if len(_worked_out) > _KEPT:
            _worked_out.popitem(last=False)
    return _worked_out[key]


async def note_disputes(store: Store, entries: Mapping[int, Action], changes: Changes) -> None:
    """Follows the record for the tournaments' projection."""
    for action in entries.values():
        if (one := action.correction) and one.after.disqualified and len(one.players) == 2:
            first, second = [await use_cases.joined_by(store, player) for player in one.players]
            for tournament_id in first & second:
                tournament = await history.read(store, tournament_id)
                if any(game == one.game for pairs in tournament.rounds for _, game in pairs):
                    lists.dispute(changes, tournament_id, tournament.players)
