"""What each log entry changes for a dashboard, and how that stands now."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from fivefold import ids, times
from fivefold.api import changes as api
from fivefold.batches import batched
from fivefold.engine.streams import Entries
from fivefold.engine.subscription import Log
from fivefold.features.games import history, origins
from fivefold.features.games.events import FinalSeat, First, GameFinished, Terms
from fivefold.features.games.publish import view
from fivefold.features.games.state import empty_seat, fold
from fivefold.features.imports import history as imports
from fivefold.features.imports.history import Imported
from fivefold.features.moderation import record, standings
from fivefold.features.moderation import tournaments as moderated
from fivefold.features.moderation.actions import Action, Standing
from fivefold.features.moderation.counted import counted
from fivefold.features.players import accounts
from fivefold.features.players.account import AccountChange
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments import names
from fivefold.features.tournaments.events import Ending
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

# Commands share the connection to the store, and would wait behind one long reply.
_GAMES_PER_READ = 16

AnyEntry = history.LogEntry | AccountChange | Action | tournaments.LogEntry | Imported | str
"""A text is the id of a tournament that has been given a name."""


class Finished(NamedTuple):
    """A game's end, as both its log and the operators' record have it."""

    at: int
    rules: str
    practice: bool
    players: tuple[str, ...]
    seats: tuple[FinalSeat, ...]


class Subject(NamedTuple):
    type: Literal["game", "player", "tournament"]
    id: str
    finished: Finished | None = None


def logs(store: Store) -> list[Log]:
    others = (accounts.LOG, record.LOG, tournaments.LOG, names.LOG, imports.LOG)
    return [*history.logs(store), *others]


def time_of(entry: AnyEntry) -> int:
    if isinstance(entry, history.LogEntry | tournaments.LogEntry):
        return entry.event.at
    if isinstance(entry, Imported):
        return entry.imported_at
    return 0 if isinstance(entry, str) else entry.at


async def subjects_of(store: Store, entry: AnyEntry) -> list[Subject]:
    """Players come before whatever names them, since no log has those who never changed.

    A cursor counts an entry's subjects, so the list may only ever grow at its end.
    """
    if isinstance(entry, history.LogEntry):
        if entry.private or not isinstance(end := entry.event, GameFinished):
            return []
        finished = Finished(end.at, entry.rules, entry.practice, entry.players, end.seats)
        return _of_game(entry.game, finished)
    if isinstance(entry, Imported):
        finished = Finished(entry.finished_at, entry.rules, False, (entry.player,), entry.seats)
        return _of_game(entry.id, finished)
    if isinstance(entry, AccountChange):
        return [Subject("player", entry.player)]
    if isinstance(entry, tournaments.LogEntry):
        is_end = isinstance(entry.event, Ending)
        return await _of_tournament(store, entry.tournament) if is_end else []
    if isinstance(entry, str):
        return await _of_tournament(store, entry)
    if not (one := entry.correction) or one.private:
        return []
    finished = Finished(one.finished_at, one.rules, one.practice, one.players, one.seats)
    terms = await _terms_of(store, one.game) if len(one.players) == 2 else None
    cup = await _of_tournament(store, terms.tournament) if terms and terms.tournament else []
    return _of_game(one.game, finished) + cup


def _of_game(game: str, finished: Finished) -> list[Subject]:
    return [*(Subject("player", one) for one in finished.players), Subject("game", game, finished)]


async def _of_tournament(store: Store, tournament_id: str) -> list[Subject]:
    # `fivefold audit` reports what is damaged, which must not hold up all later changes.
    with suppress(Damaged):
        if (tournament := await tournaments.read(store, tournament_id)).ended:
            named = (tournament.created.organiser, *tournament.players)
            return [
                *(Subject("player", one) for one in named),
                Subject("tournament", tournament_id),
            ]
    return []


async def _terms_of(store: Store, game: str) -> Terms | None:
    with suppress(Damaged):
        stored = await history.read_entries(store, [game], count=1)
        for first in history.decode_events(game, stored[game]):
            if isinstance(first, First) and first.terms:
                return first.terms
    return await origins.read(store, game)


async def read_states(store: Store, subjects: Sequence[Subject]) -> list[api.Change]:
    finished = {one.id: one.finished for one in subjects if one.finished}
    games = await _read_games(store, finished)
    ended = {
        one.id: await _read_tournament(store, one.id)
        for one in subjects
        if one.type == "tournament"
    }
    players = await accounts.players(store, (one.id for one in subjects if one.type == "player"))
    if subjects:
        # A confirmed read in the accounts' slot, so that no failover takes back a name or a void.
        await record.end(store)

    def change(subject: Subject) -> api.Change:
        if subject.type == "game":
            return api.GameChange(games[subject.id])
        if subject.type == "player":
            return api.PlayerChange(players[subject.id])
        return api.TournamentChange(ended[subject.id])

    return list(map(change, subjects))


async def _read_games(store: Store, finished: dict[str, Finished]) -> dict[str, api.CountedGame]:
    standing_of = dict(zip(finished, await standings.read(store, list(finished)), strict=True))
    by_partition, found = defaultdict(list), {}
    for game in finished:
        if ids.is_imported(game):
            found[game] = _game(store, game, finished[game], [], standing_of[game])
        else:
            by_partition[ids.partition_of(game)].append(game)
    for games in by_partition.values():
        for some in batched(games, _GAMES_PER_READ):
            for game, entries in (await history.read_entries(store, some)).items():
                found[game] = _game(store, game, finished[game], entries, standing_of[game])
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    duels = [game for game, end in finished.items() if len(end.players) == 2]
    for game, terms in (await origins.read_many(store, duels)).items():
        found[game].origin, found[game].tournament = terms.origin, terms.tournament
    return found


def _game(
    store: Store, game: str, end: Finished, entries: Entries, standing: Standing
) -> api.CountedGame:
    """An imported result and a damaged game have empty cards. Their totals count all the same."""
    shown = None
    with suppress(Damaged):
        if events := history.decode_events(game, entries):
            shown = view(fold(game, events))
            standings.mark(shown, standing)
    cards = shown.seats if shown else map(empty_seat, end.players)
    counts = counted(end.seats, standing)
    seats = [
        api.CountedSeat(
            player=seat.player,
            card=seat.card,
            upper_bonus=seat.upper_bonus,
            extra_bonus=seat.extra_bonus,
            total=final.total,
            full_card=final.full_card,
            result=count.result,
            disqualified=number in standing.disqualified,
            ranked=count.card and not end.practice and not ids.is_bot(seat.player),
        )
        for number, (seat, final, count) in enumerate(zip(cards, end.seats, counts, strict=False))
    ]
    return api.CountedGame(
        id=game,
        rules=end.rules,
        finished_at=times.to_text(end.at),
        month=times.month_of(end.at, store.time_zone),
        practice=end.practice,
        voided=standing.voids_all(len(seats)),
        rated=bool(shown and shown.rated),
        origin=shown.origin if shown else None,
        tournament=shown.tournament if shown else None,
        seats=seats,
        imported=ids.is_imported(game),
    )


async def _read_tournament(store: Store, tournament_id: str) -> api.EndedTournament:
    tournament = await tournaments.read(store, tournament_id)
    shown = await moderated.view(store, tournament)
    return api.EndedTournament(
        id=shown.id,
        name=shown.name,
        status=shown.status,
        rules=shown.rules,
        format=shown.format,
        organiser=shown.organiser.id,
        created_at=shown.created_at,
        ended_at=times.to_text(tournament.history[-1].at),
        ending=shown.ending,
        winner=shown.winner.id if shown.winner else None,
        standings=[api.Placing(one.rank, one.player.id, one.points) for one in shown.standings],
    )
