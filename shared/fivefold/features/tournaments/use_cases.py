"""Making, joining, leaving, starting and advancing a tournament."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress

from fivefold.api import bodies
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.api.tournaments import TournamentBody
from fivefold.engine.idempotency import SERVER, new_key
from fivefold.engine.sender import Sender
from fivefold.features.games import duels
from fivefold.features.games import events as game_events
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Forfeit, StartDuel
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.names import clean_title
from fivefold.features.ratings.history import read_ratings
from fivefold.features.rule_sets import catalogue
from fivefold.features.tournaments import formats, history, names, pairing
from fivefold.features.tournaments.commands import Command, Create, Leave, Start
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.events import Ending, Event, PlayerJoined, Terms
from fivefold.features.tournaments.history import Fixture
from fivefold.features.tournaments.state import Tournament, evolve
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

_BETWEEN_STARTS = 0.003
"""A large round that began all at once would hold up other games' moves."""


def id_in(typed: str) -> str:
    """An address from the browser will do."""
    if not (found := re.search(r"(?:^|[/=])(t[0-9a-f]{15})\b", typed.strip().lower())):
        raise no_such("tournament")
    return found[1]


async def find(store: Store, typed: str) -> Tournament:
    if not (tournament := await history.read(store, id_in(typed))).history:
        raise no_such("tournament")
    return tournament


async def events_after(store: Store, tournament: str, after: int) -> tuple[list[Event], bool]:
    """Returns a tournament's events after a version, and whether it has ended."""
    # The event before them shows that the tournament exists, and how it stands.
    found = await history.read_events(store, tournament, max(0, after - 1))
    if not (latest := found or await history.read_latest(store, tournament)):
        raise no_such("tournament")
    return found[1:] if after else found, isinstance(latest[-1], Ending)


def terms_in(form: TournamentBody) -> Terms:
    if (kind := bodies.as_id(form.format).replace("knock_out", "knockout")) not in formats.FORMATS:
        raise invalid("format", f"must be one of: {', '.join(formats.FORMATS)}")
    return Terms(
        rules=bodies.as_id(form.rules),
        name=clean_title(form.name),
        format=kind,
        turn_seconds=form.turn_seconds,
        rounds=form.rounds,
        starts_at=bodies.time_in("starts_at", form.starts_at),
    )


async def create(store: Store, sender: Sender, organiser: Account, terms: Terms, key: str) -> str:
    if organiser.guest:
        raise Refusal("forbidden", "Only a registered player can organise. Register first.")
    tournament = history.id_for(organiser.id, key)
    if not (state := await history.read(store, tournament)).history:
        await catalogue.check_offered(store, (await catalogue.in_field(store, terms.rules)).id)
        # The name goes first, so that it is never missing. Terms that will be refused leave none.
        decide(state, Create(terms), Context(organiser.id, store.clock.now(), store.partitions))
        await names.put(store.connection, organiser.id, tournament, terms.name)
    await sender.ask(history.PARTITION, tournament, organiser.id, Create(terms), key, namespace=b"")
    return tournament


async def ask(sender: Sender, tournament: str, player: str, command: Command) -> None:
    await sender.ask(history.PARTITION, tournament, player, command, new_key(), SERVER)


async def leave(
    read: Callable[[str], Awaitable[Tournament]], sender: Sender, tournament: str, player: str
) -> None:
    """Takes a player out, and forfeits their game. If that fails, the clock ends the game."""
    await ask(sender, tournament, player, Leave())
    fixtures = history.fixtures_of(await read(tournament))
    own = {game: fixture for game, fixture in fixtures.items() if player in fixture.players}
    with suppress(Refusal):
        await start_games(sender, own)
    with suppress(Refusal):
        for game in own:
            await sender.ask(game_keys.partition_of(game), game, player, Forfeit(), new_key())


async def start(store: Store, sender: Sender, tournament: str, player: str) -> None:
    """Starts a tournament. If no player asks, it does so only once its time has come."""
    await drop_barred(store, sender, await find(store, tournament))
    await ask(sender, tournament, player, Start())


async def until_paired(store: Store, tournament: str) -> None:
    """Waits a moment for the director to pair the first round of one that has started."""
    state = await history.read(store, tournament)
    for _ in range(60):
        if state.planned_rounds or state.ended:
            return
        await asyncio.sleep(0.05)
        for event in await history.read_events(store, tournament, len(state.history)):
            evolve(state, event)


async def advance(store: Store, sender: Sender, tournament_id: str) -> None:
    """Does what is due: starts it, pairs the next round, or ends it."""
    if (tournament := await history.read(store, tournament_id)).status == "open":
        await start(store, sender, tournament_id, "")
        tournament = await history.read(store, tournament_id)
    if tournament.status != "playing" or tournament.playing:
        return
    if await drop_barred(store, sender, tournament):
        await advance(store, sender, tournament_id)
        return
    unseeded = [] if tournament.planned_rounds else list(tournament.players)
    found = await read_ratings(store, unseeded, tournament.terms.rules)
    ratings = {player: one.rating for player, one in zip(unseeded, found, strict=True)}
    await ask(sender, tournament_id, "", await pairing.next_round(tournament, ratings))


async def start_games(sender: Sender, fixtures: Mapping[str, Fixture]) -> None:
    """Starts the games, which is safe to repeat. Neither blocks nor the limit of 3 apply."""

    async def start_one(place: int, game: str, fixture: Fixture) -> None:
        await asyncio.sleep(place * _BETWEEN_STARTS)
        first, second = fixture.players
        command = StartDuel(fixture.rules, (second,), False, fixture.turn_seconds, auto_claim=True)
        terms = game_events.Terms("tournament", fixture.tournament)
        await duels.start(sender, game, first, command, terms)

    await all_of(start_one(place, *one) for place, one in enumerate(fixtures.items()))


async def not_in_play(store: Store, games: Collection[str]) -> list[str]:
    """Returns the games that have not begun or have ended. Only an open game has a seed."""
    by_partition, found = defaultdict(list), []
    for game in games:
        by_partition[game_keys.partition_of(game).seeds].append(game)
    for key, some in by_partition.items():
        seeds = await store.connection.one(key, "HMGET", key, *some)
        found += [game for game, seed in zip(some, seeds, strict=True) if not seed]
    return found


async def joined_by(store: Store, player: str) -> set[str]:
    entries = history.player_index(store).walk(player)
    return {one.tournament async for _, one in entries if isinstance(one.event, PlayerJoined)}


async def withdraw_barred(store: Store, sender: Sender, player: str) -> None:
    """Takes a banned or erased player out of every tournament that has not ended."""
    for tournament in await joined_by(store, player):
        latest = await history.read_latest(store, tournament)
        if latest and not isinstance(latest[-1], Ending):
            await ask(sender, tournament, player, Leave(barred=True))


async def drop_barred(store: Store, sender: Sender, tournament: Tournament) -> bool:
    contenders = [] if tournament.ended else formats.contenders(tournament)
    known = await accounts.get_many(store, contenders)
    barred = [player for player in contenders if player not in known or known[player].hidden]
    await all_of(ask(sender, tournament.id, player, Leave(barred=True)) for player in barred)
    return bool(barred)
