"""Games, with each player's lists and inbox."""

from collections.abc import AsyncIterator, Callable, Iterator

from msgspec.structs import asdict

from fivefold import times
from fivefold.engine import sleeping
from fivefold.engine.archiver import Archivable
from fivefold.engine.subscription import Log
from fivefold.features.changes import Project, each
from fivefold.features.declaration import (
    Feature,
    Figures,
    Gauge,
    History,
    Keys,
    Open,
    Projected,
    Queue,
)
from fivefold.features.games import history, keys, lists, origins
from fivefold.features.games.aggregate import Games
from fivefold.features.games.events import Ending, GameFinished
from fivefold.features.games.publish import public_events
from fivefold.features.moderation import archived, game_search, unrating
from fivefold.features.players import inbox
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments import notices
from fivefold.runtime.tasks import all_of
from fivefold.store.archive import Row
from fivefold.store.opening import Store
from fivefold.store.reads import read_undamaged

_PAGE = 100


def _rows(entry: history.LogEntry) -> Iterator[tuple[str, Row]]:
    yield from (("inbox", row) for row in inbox.rows_of(entry))
    if not isinstance(event := entry.event, Ending):
        return
    seats = event.seats if isinstance(event, GameFinished) else [None] * len(entry.players)
    status = "finished" if isinstance(event, GameFinished) else "declined"
    times = (entry.opened_at, event.at)
    game = (entry.game, entry.rules, entry.practice, status, *times, entry.version)
    yield "games", (*game, entry.private, *archived.UNMARKED_GAME)
    for number, (player, seat) in enumerate(zip(entry.players, seats, strict=True)):
        outcome = (seat.total, seat.full_card, seat.result) if seat else (None, None, None)
        yield (
            "seats",
            (player, entry.opened_at, entry.game, number, *outcome, *archived.UNMARKED_SEAT),
        )
        if seat and seat.full_card and entry.is_ranked:
            yield "card_index", (entry.rules, event.at, entry.game, player, seat.total)


async def _games(store: Store, player: str) -> AsyncIterator[object]:
    async for game in game_search.walk(store, game_search.Search(player)):
        seats = [asdict(seat) | {"player": seat.player.id} for seat in game.seats]
        events = [] if game.status == "damaged" else await history.read_events(store, game.id)
        yield asdict(game) | {"seats": seats, "events": events and public_events(game.id, events)}


async def _inbox(store: Store, player: str) -> AsyncIterator[object]:
    before = ""
    while rows := (await inbox.read_rows(store, player, before, _PAGE, ""))[0]:
        for row in rows:
            yield row._asdict() | row.subject | {"at": times.to_text(row.at)}
        before = str(rows[-1])


async def _count_open(store: Store, partition: keys.GamePartition) -> int:
    requests = [("HLEN", partition.seeds), ("HGET", partition.archived, sleeping.SLEEPING)]
    awake, asleep = await read_undamaged(store, requests, f"partition {partition.name}")
    return int(awake) + int(asleep or 0)


async def _figures(store: Store) -> Figures:
    partitions = keys.PARTITIONS[: store.partitions]
    asleep = sum(await all_of(sleeping.count(store, partition) for partition in partitions))
    gauge = Gauge("fivefold_sleeping_games", "Open games that sleep in the archive.", {"": asleep})
    return Figures({"sleeping_games": asleep}, [gauge])


def _on_every_log(project: Project) -> Callable[[Store], dict[Log, Project]]:
    return lambda store: dict.fromkeys(history.logs(store), project)


def _inbox_logs(store: Store) -> dict[Log, Project]:
    return _on_every_log(each(inbox.project))(store) | {tournaments.LOG: each(notices.project)}


def _in_every_partition(*names: str) -> list[str]:
    return [f"fivefold:{{p*}}:{name}" for name in names]


GAMES = Feature(
    "games",
    History(
        partitions=lambda count: keys.PARTITIONS[:count],
        entries=Archivable(
            history.decode_log_entry,
            time_of=lambda entry: entry.event.at,
            ends=lambda one: (one.game, one.version) if isinstance(one.event, Ending) else None,
            plain_rows=_rows,
            tables={
                "games": ("id",),
                "seats": ("player", "opened_at", "game"),
                "inbox": ("player", "item"),
                "card_index": ("rules", "ended_at", "game", "player"),
            },
            amend=archived.marking_steps,
        ),
        queue=Queue(
            aggregate=lambda store, partition: Games(store, int(partition.name), unrating.among),
            commands=Games.commands,
            cached=20_000,
            open=Open(
                "open game",
                gauge="fivefold_open_games",
                help="Games that have not ended.",
                read=_count_open,
            ),
        ),
    ),
    Keys(
        source=[origins.KEY],
        saved_apart=_in_every_partition("seeds", "challenges", "uptime", "sealing"),
        derived=_in_every_partition("solos", "asleep-solos:*", "schedule"),
        temporary=_in_every_partition("turns", "rematching:*"),
    ),
    projections=[
        Projected(lists.LISTS, _on_every_log(each(lists.project)), each(lists.evict)),
        Projected(inbox.INBOX, _inbox_logs, each(inbox.evict)),
        Projected(lists.PLAYING, _on_every_log(each(lists.project_playing))),
    ],
    figures=_figures,
    export={"games": _games, "inbox": _inbox},
)
