"""The projections that there are, and the logs that they follow."""

from collections.abc import Collection

from fivefold.engine import streams
from fivefold.engine.projections import Projection, eviction_checkpoint
from fivefold.engine.subscription import Log
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS
from fivefold.features.games import keys as game_keys
from fivefold.features.games.lists import LISTS, PLAYING
from fivefold.features.moderation import record
from fivefold.features.players import keys as player_keys
from fivefold.features.players.inbox import INBOX
from fivefold.features.players.profiles import PROFILES
from fivefold.features.ratings import history as ratings
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.lists import TOURNAMENTS
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

PROJECTIONS = {
    one.name: one for one in (BOARDS, PROFILES, LISTS, INBOX, PLAYING, ratings.RATINGS, TOURNAMENTS)
}
ACCOUNT_LOG = Log("accounts", player_keys.ACCOUNT_LOG)


def game_logs(store: Store) -> list[Log]:
    return [Log(home.name, home.log) for home in game_keys.PARTITIONS[: store.partitions]]


def rater_logs(store: Store) -> list[Log]:
    return [*game_logs(store), record.LOG]


def logs_of(store: Store, projection: Projection) -> list[Log]:
    if projection == ratings.RATINGS:
        return [ratings.LOG, ACCOUNT_LOG]
    if projection == TOURNAMENTS:
        return [tournaments.LOG]
    logs = game_logs(store)
    if named.is_named(projection):
        return [*logs, ACCOUNT_LOG, record.LOG]
    logs += [ACCOUNT_LOG] if projection == BOARDS else []
    # The record comes last, since an action follows a place in another log.
    return [*logs, record.LOG] if projection in (BOARDS, PROFILES) else logs


def evictions_of(store: Store, projection: Projection) -> dict[Log, Log]:
    """For each of its logs, the same log under the checkpoint of what has left Redis again."""
    logs = logs_of(store, projection) if projection.evicts else []
    archived = (log for log in logs if log != ACCOUNT_LOG)
    return {log: Log(eviction_checkpoint(log.name), log.stream) for log in archived}


async def ends_of(store: Store, logs: Collection[Log]) -> dict[Log, int]:
    """The record's end is read first, so that the other logs reach all that its entries follow."""
    ends = {record.LOG: await record.end(store)} if record.LOG in logs else {}
    others = [log for log in logs if log not in ends]
    found = await all_of(streams.end(store, log.stream) for log in others)
    return ends | dict(zip(others, found, strict=True))
