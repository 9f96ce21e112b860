"""What each kind of log puts in the archive's plain columns. `migrations` has the tables."""

from collections.abc import Iterator
from typing import Any

from fivefold.engine.archiver import Archivable
from fivefold.engine.partition import Partition
from fivefold.features.games import history as games
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import Ending, GameFinished
from fivefold.features.invitations import history as invitations
from fivefold.features.invitations.events import InvitationExpired
from fivefold.features.players import inbox
from fivefold.features.pools import history as pools
from fivefold.features.pools.events import Event as PoolEvent
from fivefold.features.ratings import entries as rated
from fivefold.features.ratings import history as ratings
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.events import Ending as TournamentEnding
from fivefold.store.archive import Row
from fivefold.store.opening import Store

PRIMARY_KEYS = {
    "games": ("id",),
    "seats": ("player", "opened_at", "game"),
    "inbox": ("player", "item"),
    "invitations": ("id",),
    "ratings": ("player", "rules", "number"),
    "tournaments": ("id",),
}


def _game_rows(entry: games.LogEntry) -> Iterator[tuple[str, Row]]:
    yield from (("inbox", row) for row in inbox.rows_of(entry))
    if not isinstance(event := entry.event, Ending):
        return
    seats = event.seats if isinstance(event, GameFinished) else [None] * len(entry.players)
    status = "finished" if isinstance(event, GameFinished) else "declined"
    times = (entry.opened_at, event.at)
    yield "games", (entry.game, entry.rules, entry.practice, status, *times, entry.version)
    for number, (player, seat) in enumerate(zip(entry.players, seats, strict=True)):
        outcome = (seat.total, seat.full_card, seat.result) if seat else (None, None, None)
        yield "seats", (player, entry.opened_at, entry.game, number, *outcome)


def _invitation_rows(entry: invitations.LogEntry) -> Iterator[tuple[str, Row]]:
    if ending := entry.ending:
        taken, made = entry.state.taken, entry.made
        status = "expired" if isinstance(ending, InvitationExpired) else "withdrawn"
        outcome = ("taken", taken.taker, taken.game) if taken else (status, None, None)
        yield "invitations", (entry.invitation, made.maker, *outcome, made.at, ending.at)


def _rating_rows(entry: rated.Entry) -> Iterator[tuple[str, Row]]:
    for player, (_, *change) in ratings.changes_in(0, entry):
        yield "ratings", (player, entry.duel.rules, *change)


def _tournament_rows(entry: tournaments.LogEntry) -> Iterator[tuple[str, Row]]:
    if isinstance(end := entry.event, TournamentEnding):
        created, outcome = (
            entry.created,
            (entry.status, entry.entrants, getattr(end, "winner", None)),
        )
        terms = (created.organiser, created.terms.rules, created.terms.format)
        yield "tournaments", (entry.tournament, *terms, *outcome, created.at, end.at)


GAMES: Archivable[games.LogEntry] = Archivable(
    games.decode_log_entry,
    time_of=lambda entry: entry.event.at,
    ends=lambda entry: (entry.game, entry.version) if isinstance(entry.event, Ending) else None,
    plain_rows=_game_rows,
)
INVITATIONS: Archivable[invitations.LogEntry] = Archivable(
    invitations.decode_log_entry,
    time_of=lambda entry: (entry.ending or entry.made).at,
    ends=lambda entry: (entry.invitation, 2) if entry.ending else None,
    plain_rows=_invitation_rows,
)


POOLS: Archivable[PoolEvent] = Archivable(
    pools.decode_event, time_of=lambda event: event.at, ends=lambda _: None, plain_rows=lambda _: ()
)
RATED: Archivable[rated.Entry] = Archivable(
    rated.decode, time_of=lambda entry: entry.at, ends=lambda _: None, plain_rows=_rating_rows
)
TOURNAMENTS: Archivable[tournaments.LogEntry] = Archivable(
    tournaments.decode_log_entry,
    time_of=lambda entry: entry.event.at,
    ends=lambda one: (
        (one.tournament, one.version) if isinstance(one.event, TournamentEnding) else None
    ),
    plain_rows=_tournament_rows,
)


def partitions_of(store: Store) -> dict[Partition, Archivable[Any]]:
    found: dict[Partition, Archivable[Any]] = {}
    found |= dict.fromkeys(game_keys.PARTITIONS[: store.partitions], GAMES)
    found |= {invitations.PARTITION: INVITATIONS, pools.PARTITION: POOLS, ratings.PARTITION: RATED}
    return found | {tournaments.PARTITION: TOURNAMENTS}
