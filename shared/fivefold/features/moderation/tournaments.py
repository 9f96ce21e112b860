"""What an operator can do to a tournament, and how it shows with that and with voids.

An ended tournament takes no more events, so a new name and a void are laid over it as it is read.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from fivefold import times
from fivefold.api import tournaments as api
from fivefold.api import views
from fivefold.engine.sender import Sender
from fivefold.features.moderation import record, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.keys import TOURNAMENT_NAMES
from fivefold.features.players import accounts, names
from fivefold.features.tournaments import history, lists, publish, use_cases
from fivefold.features.tournaments.commands import Cancel
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.events import Event
from fivefold.features.tournaments.state import Tournament
from fivefold.store.opening import Store

_CUPS_SHOWN = 50
_ROWS_IN_BRIEF = 50


async def cancel(store: Store, sender: Sender, act: Act, typed: str) -> str:
    tournament = await use_cases.find(store, typed)
    if decide(tournament, Cancel(), Context("", store.clock.now(), store.partitions)):
        await record.note(store, act, "cancel_tournament", tournament.id)
        await use_cases.ask(sender, tournament.id, "", Cancel())
    return tournament.id


async def rename(store: Store, act: Act, typed: str, typed_name: str) -> str:
    tournament, name = await use_cases.find(store, typed), names.clean_title(typed_name)
    if name != ((await new_names(store, [tournament.id]))[0] or tournament.terms.name):
        entry = record.action(store, act, "rename_tournament", tournament.id, name=name)
        field = record.Field(TOURNAMENT_NAMES, tournament.id, name.encode())
        await record.append(store, entry, field=field)
    return tournament.id


async def new_names(store: Store, tournaments: Sequence[str]) -> list[str | None]:
    key = TOURNAMENT_NAMES
    found = await store.connection.one(key, "HMGET", key, *tournaments) if tournaments else []
    return [name.decode() if name else None for name in found]


async def view(store: Store, tournament: Tournament, *, unmasked: bool = False) -> api.Tournament:
    named = [tournament.created.organiser, *tournament.players]
    players = await accounts.players(store, named, unmasked=unmasked)
    [name] = await new_names(store, [tournament.id])
    return publish.view(tournament, players, await _voided(store, list(tournament.winners)), name)


async def brief_view(store: Store, tournament: Tournament, player: str) -> api.Tournament:
    """An open tournament with only its first standings and the player's own."""
    entrants = list(tournament.players)
    ranks = {one: rank for rank, one in enumerate(entrants[:_ROWS_IN_BRIEF], 1)}
    if player in tournament.players:
        ranks[player] = entrants.index(player) + 1
    part = Tournament(tournament.id, [tournament.created], players=dict.fromkeys(ranks, True))
    version, shown = len(tournament.history), await view(store, part)
    for row in shown.standings:
        row.rank = ranks[row.player.id]
    return replace(shown, version=version, entrants=len(entrants))


async def public_events(
    store: Store, tournament: str, events: Sequence[Event], after: int
) -> list[api.TournamentEvent]:
    [name] = [None] if after else await new_names(store, [tournament])
    return [publish.public_event(tournament, *one, name) for one in enumerate(events, after + 1)]


async def page(
    store: Store, status: str, cursor: str, limit: int
) -> views.Page[api.TournamentSummary]:
    found = await lists.read_page(store, status, cursor, limit + 1)
    rows = list(found)[:limit]
    listed = {row.partition(":")[2]: found[row] for row in rows}
    return views.Page(await _public(store, listed), rows[-1] if len(found) > limit else None)


async def waiting_for(store: Store, game: str) -> list[api.TournamentSummary]:
    if not (fixture := await store.connection.one(history.GAMES, "HGET", history.GAMES, game)):
        return []
    tournament = history.decode_fixture(fixture).tournament
    return await _public(store, await lists.read_summaries(store, [tournament]))


async def _public(store: Store, listed: dict[str, lists.Summary]) -> list[api.TournamentSummary]:
    players = await accounts.players(store, (one.created.organiser for one in listed.values()))
    named = zip(listed.items(), await new_names(store, [*listed]), strict=True)
    return [
        publish.summary(
            tournament, one.created, one.status, one.entrants, name, players[one.created.organiser]
        )
        for (tournament, one), name in named
    ]


async def cups_of(store: Store, player: str) -> list[views.Cup]:
    """The latest first."""
    won = await lists.read_won(store, player)
    latest = sorted(won, key=lambda one: -won[one].at)[:_CUPS_SHOWN]
    voided = await _voided(store, [game for one in latest for game in won[one].wins])
    return [
        views.Cup(one, name or won[one].name, times.to_text(won[one].at))
        for one, name in zip(latest, await new_names(store, latest), strict=True)
        if voided.isdisjoint(won[one].wins)
    ]


async def _voided(store: Store, games: Sequence[str]) -> set[str]:
    found = await standings.read(store, games)
    return {game for game, standing in zip(games, found, strict=True) if standing.voided}
