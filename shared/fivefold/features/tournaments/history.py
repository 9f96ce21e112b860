"""How tournaments are stored and read. They all share one partition."""

import hashlib
import re

import msgspec
from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.engine import streams
from fivefold.engine.commit import Derived
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Logged, Plain
from fivefold.engine.player_index import PlayerIndex
from fivefold.engine.subscription import Log
from fivefold.features.tournaments import events
from fivefold.features.tournaments.commands import Command
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.events import Event, TournamentCreated
from fivefold.features.tournaments.state import Tournament, evolve
from fivefold.store.opening import Store

PARTITION = Partition("tournaments", "t", "tournament")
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

LOG = Log(PARTITION.name, PARTITION.log, decode_log_entry)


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
    terms, playing = tournament.terms, {} if tournament.ended else tournament.playing
    return {
        game: Fixture(tournament.id, pairing.players, terms.rules, terms.turn_seconds)
        for game, pairing in playing.items()
    }


def _derived(tournament: Tournament) -> Derived:
    found: dict[tuple[str, str], bytes | int] = {
        (GAMES, game): streams.encode(fixture) for game, fixture in fixtures_of(tournament).items()
    }
    if tournament.due_at is not None:
        found[PARTITION.schedule, tournament.id] = tournament.due_at
    return found


# It has no reply: a large one would make each command slow, so whoever wants it reads it.
TOURNAMENT: Plain[Tournament, Command] = Plain(
    noun="tournament",
    partition=PARTITION,
    commands=Command,
    is_id=is_id,
    decode_event=decode_event,
    first_event=TournamentCreated,
    new=Tournament,
    evolve=evolve,
    decide=lambda store, state, command, queued, now: decide(
        state, command, Context(queued.player, now, store.partitions, queued.idempotency_hash)
    ),
    log_entry=lambda one, version: LogEntry(
        one.id, version, one.created, one.status, len(one.players), one.history[version - 1]
    ),
    logged=lambda entry: Logged(entry.tournament, entry.version, entry.event),
    derived=_derived,
    channel=CHANNEL,
)
read, read_many = TOURNAMENT.read, TOURNAMENT.read_many


async def read_events(store: Store, tournament: str, after: int = 0) -> list[Event]:
    entries = (await streams.read_aggregates(store, PARTITION, [tournament], after))[tournament]
    return streams.decoded(f"Tournament {tournament}", entries, decode_event, after)


async def read_latest(store: Store, tournament: str) -> list[Event]:
    """A list that ends with its last event, or is empty if there is no such tournament."""
    version = await streams.end(store, PARTITION.stream(tournament))
    return await read_events(store, tournament, max(0, version - 1))
