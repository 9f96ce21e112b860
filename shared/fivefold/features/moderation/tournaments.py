"""What an operator can do to a tournament, and how it shows with its name and with voids."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from fivefold import times
from fivefold.api import tournaments as api
from fivefold.api import views
from fivefold.engine.sender import Sender
from fivefold.features.moderation import record, titles
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.keys import TOURNAMENT_NAMES
from fivefold.features.players import accounts
from fivefold.features.players.names import clean_title
from fivefold.features.tournaments import history, lists, names, publish, use_cases
from fivefold.features.tournaments.commands import Cancel
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.events import Event, TournamentCreated
from fivefold.features.tournaments.state import Tournament
from fivefold.store.opening import Store

_CUPS_SHOWN = 50
_ROWS_IN_BRIEF = 50


async def cancel(store: Store, sender: Sender, act: Act, typed: str) -> str:
    """Calls a tournament off and removes its name, which may be why it is called off."""
    tournament = await use_cases.find(store, typed)
    is_news = decide(tournament, Cancel(), Context("", store.clock.now(), store.partitions))
    if is_news or await _name_of(store, tournament) != names.stand_in(tournament.id):
        await record.note(store, act, "cancel_tournament", tournament.id)
        await names.remove(store.connection, tournament.created.organiser, tournament.id)
        await use_cases.ask(sender, tournament.id, "", Cancel())
    return tournament.id


async def rename(store: Store, act: Act, typed: str, typed_name: str) -> str:
    tournament, name = await use_cases.find(store, typed), clean_title(typed_name)
    if name != await _name_of(store, tournament):
        await record.note(store, act, "rename_tournament", tournament.id)
        await names.put(store.connection, tournament.created.organiser, tournament.id, name)
    return tournament.id


async def current_names(store: Store, created: Mapping[str, TournamentCreated]) -> dict[str, str]:
    """Before format 3, a name was kept in the first event, and an operator's in the record."""
    if not created:
        return {}
    organisers = {tournament: event.organiser for tournament, event in created.items()}
    kept = await names.read(store.connection, organisers)
    recorded = await store.connection.one(TOURNAMENT_NAMES, "HMGET", TOURNAMENT_NAMES, *created)
    found = {}
    for (tournament, event), name, renamed in zip(created.items(), kept, recorded, strict=True):
        older = renamed.decode() if renamed else event.terms.name
        found[tournament] = (older if name is None else name) or names.stand_in(tournament)
    return found


async def _name_of(store: Store, tournament: Tournament) -> str:
    return (await current_names(store, {tournament.id: tournament.created}))[tournament.id]


async def view(store: Store, tournament: Tournament, *, unmasked: bool = False) -> api.Tournament:
    named = [tournament.created.organiser, *tournament.players]
    players = await accounts.players(store, named, unmasked=unmasked)
    voids = await titles.voids_in(store, tournament)
    return publish.view(tournament, players, voids, await _name_of(store, tournament))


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
    name = ""
    if events and isinstance(first := events[0], TournamentCreated):
        name = (await current_names(store, {tournament: first}))[tournament]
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
    winners = await titles.holders(store, listed)
    named = [*(one.created.organiser for one in listed.values()), *filter(None, winners.values())]
    players = await accounts.players(store, named)
    called = await current_names(store, {key: one.created for key, one in listed.items()})
    return [
        publish.summary(
            tournament,
            one.created,
            status=one.status,
            entrants=one.entrants,
            name=called[tournament],
            organiser=players[one.created.organiser],
            winner=players.get(winners.get(tournament) or ""),
        )
        for tournament, one in listed.items()
    ]


async def cups_of(store: Store, player: str) -> list[views.Cup]:
    """The latest first."""
    if not (claims := await lists.read_claims(store, player)):
        return []
    listed = await lists.read_summaries(store, claims)
    winners = await titles.holders(store, listed)
    won = [
        (one.finished.at, key)
        for key, one in listed.items()
        if one.finished and winners[key] == player
    ]
    latest = sorted(won, reverse=True)[:_CUPS_SHOWN]
    called = await current_names(store, {key: listed[key].created for _, key in latest})
    return [views.Cup(key, called[key], times.to_text(at)) for at, key in latest]
