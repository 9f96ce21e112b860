"""Tournaments: rounds of duels, which the director starts and reports."""

from collections.abc import AsyncIterator, Iterator

from fivefold.engine.archiver import Archivable
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job
from fivefold.engine.plain import PlainAggregate
from fivefold.engine.sender import Sender
from fivefold.engine.subscription import following
from fivefold.features.changes import each
from fivefold.features.declaration import Feature, History, Keys, Open, Projected, Queue
from fivefold.features.moderation import record, titles
from fivefold.features.moderation.tournaments import public_events
from fivefold.features.tournaments import audit, history, lists, names, projection
from fivefold.features.tournaments.director import directing
from fivefold.features.tournaments.events import Ending
from fivefold.features.tournaments.history import GAMES, PARTITION, TOURNAMENT
from fivefold.store.archive import Row
from fivefold.store.opening import Store


def _rows(entry: history.LogEntry) -> Iterator[tuple[str, Row]]:
    if isinstance(end := entry.event, Ending):
        created = entry.created
        outcome = (entry.status, entry.entrants, getattr(end, "winner", None))
        terms = (created.organiser, created.terms.rules, created.terms.format)
        yield "tournaments", (entry.tournament, *terms, *outcome, created.at, end.at)


async def _export(store: Store, player: str) -> AsyncIterator[object]:
    """The events by which the player has organised, joined or left one."""
    async for _, entry in history.player_index(store).walk(player):
        [event] = await public_events(store, entry.tournament, [entry.event], entry.version - 1)
        yield event


def _jobs(store: Store, feed: Feed, sender: Sender) -> list[Job]:
    index = history.player_index(store)
    return [following(store, feed, index.log, index), *directing(store, sender)]


TOURNAMENTS = Feature(
    "tournaments",
    History(
        partitions=lambda _: [PARTITION],
        entries=Archivable(
            history.decode_log_entry,
            time_of=lambda entry: entry.event.at,
            ends=lambda e: (e.tournament, e.version) if isinstance(e.event, Ending) else None,
            plain_rows=_rows,
            tables={"tournaments": ("id",)},
        ),
        queue=Queue(
            aggregate=lambda store, _: PlainAggregate(TOURNAMENT, store),
            commands=TOURNAMENT.commands,
            cached=200,
            open=Open(
                "tournament game",
                gauge="fivefold_tournament_games",
                help="Games that tournaments wait for.",
                read=lambda store, _: store.connection.one(GAMES, "HLEN", GAMES),
            ),
        ),
        plain=TOURNAMENT,
        check=audit.check,
    ),
    Keys(
        source=[names.NAMES],
        derived=[GAMES, PARTITION.schedule],
        # The index of players fills itself again, and a restore sends the feed back to its start.
        temporary=[
            names.LOG.stream,
            PARTITION.key("tournaments-of:*"),
            PARTITION.key("tournaments-indexed"),
        ],
    ),
    projections=[
        Projected(
            lists.TOURNAMENTS,
            lambda _: {history.LOG: each(projection.project), record.LOG: titles.note_disputes},
        )
    ],
    game_jobs=_jobs,
    export={"tournaments": _export},
    erase=names.erase,
)
