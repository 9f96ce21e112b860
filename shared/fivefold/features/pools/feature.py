"""Pools: players wait in one until they are paired for a duel."""

from fivefold.engine.archiver import Archivable
from fivefold.engine.partition import Partition
from fivefold.engine.sender import Sender
from fivefold.features.declaration import Feature, History, Keys, Open, Queue
from fivefold.features.games.duels import started
from fivefold.features.pools import history, recent, use_cases
from fivefold.features.pools.aggregate import Pools
from fivefold.features.pools.audit import check_pools
from fivefold.features.pools.events import Event, Paired
from fivefold.features.pools.history import PARTITION
from fivefold.features.pools.matchmaker import matching
from fivefold.store.opening import Store


async def _start_duel(sender: Sender, event: Event) -> None:
    if isinstance(event, Paired):
        await started(event.game, use_cases.start_duel(sender, event))


async def _count(store: Store, _partition: Partition) -> int:
    return sum((await history.count_waiting(store)).values())


async def _export(store: Store, player: str) -> object:
    search = (await history.read(store, [player])).get(player)
    return search and search.pool._asdict()


POOLS = Feature(
    "pools",
    History(
        partitions=lambda _: [PARTITION],
        entries=Archivable(history.decode_event, time_of=lambda event: event.at),
        queue=Queue(
            aggregate=lambda store, _: Pools(store),
            commands=Pools.commands,
            cached=0,
            open=Open(
                "waiting player",
                "fivefold_waiting_players",
                "Players who wait in any pool.",
                _count,
            ),
        ),
        reactions={history.MATCHES: _start_duel},
        restore=history.restore,
        read_after_games=True,
    ),
    Keys(
        derived=[history.SEARCHES, PARTITION.key("waiting:*")],
        temporary=[recent.matched_key("*")],
    ),
    game_jobs=lambda store, _feed, sender: [matching(store, sender)],
    audit=check_pools,
    export={"search": _export},
)
