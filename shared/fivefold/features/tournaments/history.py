"""How tournaments are stored and read. They all share one partition."""

import hashlib
import re
from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.engine import schedule, streams
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.engine.player_index import PlayerIndex
from fivefold.engine.subscription import Log
from fivefold.features.tournaments import events
from fivefold.features.tournaments.events import Event, TournamentCreated
from fivefold.features.tournaments.state import Tournament, fold
from fivefold.store.errors import Damaged, StoreError
from fivefold.store.opening import Store

PARTITION = Partition("tournaments", "t", "tournament")
LOG = Log(PARTITION.name, PARTITION.log)
GAMES = PARTITION.key("games")
"""The games that tournaments wait for."""
CHANNEL = "fivefold:tournaments"
"""A signal on it is the id of a tournament that has new events."""

_ID = re.compile(r"t[0-9a-f]{15}")


class LogEntry(Struct, array_like=True, frozen=True, gc=False):
    """Every event is logged, with how its tournament stood after it. This is a storage contract."""

    tournament: str
    version: int
    created: TournamentCreated
    status: TournamentStatus
    entrants: int
    event: Event


class Fixture(Struct, array_like=True, frozen=True, gc=False):
    """A game that a tournament waits for. This is a storage contract."""

    tournament: str
    players: tuple[str, ...]
    rules: str
    turn_seconds: int


decode_event = msgspec.msgpack.Decoder(Event).decode
decode_log_entry = msgspec.msgpack.Decoder(LogEntry).decode
decode_fixture = msgspec.msgpack.Decoder(Fixture).decode


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def id_for(organiser: str, key: str) -> str:
    return "t" + hashlib.sha256(f"{organiser} {key}".encode()).hexdigest()[:15]


def player_index(store: Store) -> PlayerIndex[LogEntry]:
    """The events by which each player has organised, joined or left one."""
    return PlayerIndex(store, LOG, decode_log_entry, _actors)


def _actors(entry: LogEntry) -> list[str]:
    if isinstance(event := entry.event, events.PlayerJoined | events.PlayerLeft):
        return [event.player]
    return [event.organiser] if isinstance(event, TournamentCreated) else []


def fixtures_of(tournament: Tournament) -> dict[str, Fixture]:
    playing = {} if tournament.ended else tournament.playing
    return {game: _fixture(tournament, pairing) for game, pairing in playing.items()}


def record(tournament: Tournament, latest: Sequence[Event], writes: Writes) -> None:
    """Adds what goes with its latest events: log entries, its games, and the schedule."""
    state = (tournament.created, tournament.status, len(tournament.players))
    for version, event in enumerate(latest, len(tournament.history) - len(latest) + 1):
        writes.append(
            PARTITION.log, streams.encode(LogEntry(tournament.id, version, *state, event))
        )
        for game in _games_touched(tournament, event):
            pairing = None if tournament.ended else tournament.playing.get(game)
            writes.fields[GAMES, game] = (
                streams.encode(_fixture(tournament, pairing)) if pairing else b""
            )
    schedule.set_due(writes, PARTITION, tournament.id, tournament.due_at)


def _games_touched(tournament: Tournament, event: Event) -> list[str]:
    if isinstance(event, events.GameDecided):
        return [event.game]
    if isinstance(event, events.TieReplayed):
        return [event.pairing.game or ""]
    is_round = isinstance(event, events.RoundStarted | events.TournamentCancelled)
    return list(tournament.playing) if is_round else []


def _fixture(tournament: Tournament, pairing: events.Pairing) -> Fixture:
    terms = tournament.terms
    return Fixture(tournament.id, pairing.players, terms.rules, terms.turn_seconds)


async def read_many(
    store: Store, wanted: Collection[str], *, confirmed: bool = True
) -> dict[str, Tournament | StoreError]:
    states: dict[str, Tournament | StoreError] = {}
    found = await streams.read_aggregates(store, PARTITION, list(wanted), confirmed=confirmed)
    for one, entries in found.items():
        try:
            stored = streams.decoded(f"Tournament {one}", entries, decode_event)
            states[one] = fold(one, stored)
            if stored and not isinstance(stored[0], TournamentCreated):
                raise LookupError
        except LookupError:
            states[one] = Damaged(f"Tournament {one} has lost events. Run `fivefold audit`.")
        except StoreError as error:
            states[one] = error
    return states


async def read(store: Store, tournament: str) -> Tournament:
    if isinstance(found := (await read_many(store, [tournament]))[tournament], StoreError):
        raise found
    return found


async def read_events(store: Store, tournament: str, after: int = 0) -> list[Event]:
    entries = (await streams.read_aggregates(store, PARTITION, [tournament], after))[tournament]
    return streams.decoded(f"Tournament {tournament}", entries, decode_event, after)


async def read_latest(store: Store, tournament: str) -> list[Event]:
    """A list that ends with its last event, or is empty if there is no such tournament."""
    version = await streams.end(store, PARTITION.stream(tournament))
    return await read_events(store, tournament, max(0, version - 1))
