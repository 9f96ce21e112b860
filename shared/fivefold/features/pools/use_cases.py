"""Joining a pool, looking at one's search, and leaving."""

import math
from collections.abc import Awaitable, Callable

from fivefold import times
from fivefold.api import views
from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import new_key
from fivefold.engine.sender import Sender
from fivefold.features.games import duels
from fivefold.features.games.commands import StartDuel
from fivefold.features.games.events import Terms
from fivefold.features.games.history import decode_events, game_exists, has_seed, read_entries
from fivefold.features.games.state import fold
from fivefold.features.players import accounts
from fivefold.features.pools import history, recent
from fivefold.features.pools.commands import Command, Join, Leave
from fivefold.features.pools.events import Paired, Pool
from fivefold.features.pools.state import Search
from fivefold.features.ratings.history import read_ratings
from fivefold.features.rule_sets import catalogue
from fivefold.runtime.tasks import both
from fivefold.store.opening import Store

_IDLE = views.Search("idle")


async def join(
    store: Store, sender: Sender, player: str, pool: Pool, take_room: Callable[[], Awaitable[None]]
) -> views.Search:
    """A player who waits there stays, and one whose matched game goes on is given that game."""
    search, [rating] = await both(_read(store, player), read_ratings(store, [player], pool.rules))
    shown = await _view(store, sender, search, stays=True)
    if search and (shown.status == "matched" or (not search.paired and search.pool == pool)):
        return shown
    await catalogue.check_offered(store, pool.rules)
    if seconds := math.ceil(await recent.wait_ms(store, player) / 1000):
        detail = f"You keep walking out of matched games. Search again in {seconds} seconds."
        raise Refusal("walked_out", detail, retry_after=seconds)
    await take_room()
    command = Join(pool, rating.rating, search.paired.game if search and search.paired else None)
    return await _view(store, sender, await ask(sender, player, command), stays=False)


async def look(store: Store, sender: Sender, player: str) -> views.Search:
    return await _view(store, sender, await _read(store, player), stays=True)


async def leave(store: Store, sender: Sender, player: str) -> views.Search:
    """Ends a search, unless it is matched already. It always queues behind a `join` under way."""
    search = await ask(sender, player, Leave())
    return await _view(store, sender, search, stays=False) if search and search.paired else _IDLE


async def ask(sender: Sender, player: str, command: Command) -> Search | None:
    """The player's search after the command; or before it, if it has ended that search."""
    reply = await sender.ask(history.PARTITION, history.PARTITION.name, player, command, new_key())
    return history.decode_search(reply) if reply else None


async def start_duel(sender: Sender, paired: Paired) -> None:
    """A reaction does this, and so does a player's request that comes before the reaction."""
    (first, second), (rules, seconds) = paired.players, paired.pool
    command = StartDuel(rules, (second,), False, seconds, auto_claim=True)
    await recent.remember(sender.store, paired)
    await duels.start(sender, paired.game, first, command, Terms("pool"))


async def _read(store: Store, player: str) -> Search | None:
    # Confirmed, since a game must not start from a pairing that a failover could undo.
    search = (await history.read(store, [player], confirmed=True)).get(player)
    return None if search and search.left else search


async def _view(store: Store, sender: Sender, search: Search | None, stays: bool) -> views.Search:
    if search is None:
        return _IDLE
    terms = (*search.pool, times.to_text(search.since))
    if not (paired := search.paired):
        if stays:
            await history.keep_alive(store, search)
        account = await accounts.get(store, search.player)
        return views.Search("waiting", None, *terms, rated=bool(account and not account.guest))
    if not await has_seed(store, paired.game):
        if not await game_exists(store, paired.game):
            await start_duel(sender, paired)
        elif not await has_seed(store, paired.game):
            return _IDLE
    [opening] = (await read_entries(store, [paired.game], count=1)).values()
    game = fold(paired.game, decode_events(paired.game, opening))
    return views.Search("matched", paired.game, *terms, rated=game.rated)
