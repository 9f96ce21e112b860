"""Ends the open games of erased players, and those that banned players have with other people.

The account changes first, and is listed as leaving in the same step. So the job can finish the
work after a crash, and does it once more when the player's last commands can no longer fire.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import compress

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.batches import batched
from fivefold.engine import projections, queue
from fivefold.engine.idempotency import new_key
from fivefold.engine.job import Job, Progress
from fivefold.engine.sender import Sender, is_retryable
from fivefold.engine.sleeping import is_asleep
from fivefold.engine.throttle import Throttle
from fivefold.features.games import history, keys, lists
from fivefold.features.games.commands import Remove
from fivefold.features.games.state import fold
from fivefold.features.moderation import moderation, record, unrating
from fivefold.features.players import accounts, due, erasure
from fivefold.features.players.account import Account
from fivefold.features.players.keys import ACCOUNT_LOG
from fivefold.features.tournaments.use_cases import withdraw_barred
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_PAGE = 100
_LOOK_SECONDS = 1.0
_SETTLED_MS = 2 * queue.COMMAND_LIFE_MS


def cleaning_up(store: Store, sender: Sender) -> Job:
    """The job also lifts the bans that have run out."""

    async def clean_up(player: str, is_settled: bool) -> int:
        ended = await _end_games(store, sender, player)
        if is_settled:
            await due.finish_clean_up(store, player)
        return ended

    async def step() -> Progress:
        now, done, failures = store.clock.now(), 0, []
        settled = await due.clean_ups(store, now - _SETTLED_MS)
        leaving, banned = await due.clean_ups(store, now), await due.bans_run_out(store)
        steps: list[Callable[[], Awaitable[int | None]]] = [
            *(partial(clean_up, player, player in settled) for player in leaving),
            *(partial(moderation.lift_ban_if_over, store, player) for player in banned),
        ]
        for work in steps:
            try:
                done += await work() or 0
            except Exception as error:
                # One damaged game or account must not hold up the other players.
                failures.append(error)
        unrated, waiting = await unrating.settle(store)
        if failures:
            raise failures[0]
        done += len(banned) + unrated
        if leaving or waiting or unrated:
            return Progress(done, again_in=_LOOK_SECONDS)
        ban_ends = await due.next_ban_end(store)
        return Progress(done, again_in=ban_ends and (ban_ends - now) / 1000)

    follows = [ACCOUNT_LOG, record.LOG.stream]
    return Job("clean-up", step, follows=follows, throttle=Throttle(_LOOK_SECONDS))


async def end_games_now(store: Store, sender: Sender, player: str) -> None:
    """Ends them before a request is answered. The job does whatever fails here."""
    with suppress(StoreError, Refusal):
        await _end_games(store, sender, player)
        await unrating.settle(store)


async def _end_games(store: Store, sender: Sender, player: str) -> int:
    """Gives how many it has ended."""
    account = await accounts.get(store, player)
    if account is None or not account.hidden:
        return 0
    if account.erased:
        await erasure.finish(store.connection, player)
    games = await _open_games(store, player)
    asleep = await _asleep(store, games)
    ended = await _remove_from(store, sender, account, games - asleep)
    await withdraw_barred(store, sender, player)
    # Last, so that no other game waits for an archive that is down.
    return ended + await _remove_from(store, sender, account, asleep)


async def _asleep(store: Store, games: set[str]) -> set[str]:
    found: set[str] = set()
    for some in batched(games, _PAGE):
        marked = await all_of(is_asleep(store, keys.partition_of(game), game) for game in some)
        found.update(compress(some, marked))
    return found


async def _remove_from(store: Store, sender: Sender, account: Account, games: set[str]) -> int:
    ended = 0
    for some in batched(sorted(games), _PAGE):
        if not account.erased:
            some = await _with_people(store, account.id, some)
            # First, since a crash may come just after a removal.
            await unrating.expect(store, account.id, some)
        ended += sum(await all_of(_end(sender, account.id, game) for game in some))
    return ended


async def _with_people(store: Store, banned: str, games: list[str]) -> list[str]:
    stored = await history.read_entries(store, games)
    return [
        game.id
        for game in (fold(one, history.decode_events(one, stored[one])) for one in games)
        if not game.ended
        and not any(seat.player == banned and seat.forfeited for seat in game.seats)
        and any(player != banned and not ids.is_bot(player) for player in game.players)
    ]


async def _open_games(store: Store, player: str) -> set[str]:
    logs = [str(partition) for partition in range(store.partitions)]
    _, checkpoints = await projections.locate(store, lists.LISTS, logs)
    games: set[str] = set()
    before = ""
    while rows := await lists.read_rows(store, player, "active", before, _PAGE):
        games.update(map(lists.game_of, rows))
        before = rows[-1]
    # The projections may be behind; the logs have the rest.
    for partition in range(store.partitions):
        async for _, entry in history.walk_log(store, partition, checkpoints[str(partition)]):
            if player in entry.players:
                games.add(entry.game)
    return games


async def _end(sender: Sender, player: str, game: str) -> bool:
    """Takes the player out of a game. Returns False if they were out of it already."""
    try:
        await sender.ask(keys.partition_of(game), game, player, Remove(), new_key())
    except Refusal as refusal:
        if is_retryable(refusal):
            raise
        return False
    return True
