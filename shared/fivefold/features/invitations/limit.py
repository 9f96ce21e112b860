"""Keeps a pair's limit of duels, which the commit alone cannot: a taken link is never refused."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from fivefold import ids
from fivefold.engine import reaction, streams
from fivefold.engine.lock import locked
from fivefold.features.games import keys as game_keys
from fivefold.features.games.decide import MAX_CHALLENGES, check_limit
from fivefold.features.games.history import game_exists
from fivefold.features.invitations import history
from fivefold.store.opening import Store


def one_at_a_time(
    store: Store, players: Sequence[str], game: str
) -> AbstractAsyncContextManager[None]:
    """Hold it from `check` until the start is answered. Only a duel needs it."""
    if len(players) != 2:
        return nullcontext()
    pair = ids.challenge_scope(players)
    return locked(store, game_keys.partition_of(game).key(f"starting:{pair}"))


async def check(store: Store, players: Sequence[str], game: str) -> None:
    """Raises `Refusal` if the pair has no room for this duel."""
    key, pair = game_keys.partition_of(game).challenges, ids.challenge_scope(players)
    # In this order, a duel that begins meanwhile is not missed.
    owed = await _owed_duels(store, players) - {game}
    count = len(owed) + int(await store.connection.one(key, "HGET", key, pair) or 0)
    # A second click may find its own duel counted already.
    if count >= MAX_CHALLENGES and not await game_exists(store, game):
        check_limit(count, 1)


async def _owed_duels(store: Store, players: Sequence[str]) -> set[str]:
    """The pair's duels whose links are taken, but which have not begun."""
    log, owed = history.PARTITION.log, set()
    begun = await reaction.checkpoint_of(store, history.PARTITION, history.DUELS)
    async for page in streams.walk(store, log, begun, await streams.end(store, log)):
        for _, fields in page:
            # An entry that stops the reaction must not stop every challenge too.
            with suppress(ValueError):
                state = history.decode_log_entry(fields[1]).state
                if (taken := state.taken) and {state.made.maker, taken.taker} == {*players}:
                    owed.add(taken.game)
    return {game for game in owed if not await game_exists(store, game)}
