"""Begins a generation of projections, makes it the live one, and deletes the others."""

import secrets

from fivefold.store import keys
from fivefold.store.link import Script
from fivefold.store.opening import Store

PAUSE_MS = 3000

_SWITCH = Script(__file__, "switch")
_SWEEP = Script(__file__, "sweep")


async def begin(store: Store) -> keys.Generation:
    """It takes the place of any other that is being built, whose writes are then refused."""
    generation = keys.Generation(secrets.token_hex(4))
    await _step(store, "begin", generation)
    return generation


async def pause_live(store: Store, successor: keys.Generation) -> bool:
    """Holds the live generation still for a moment. False if `successor` has been replaced."""
    return await _step(store, "pause", successor, PAUSE_MS)


async def switch_to(store: Store, generation: keys.Generation) -> bool:
    """False if the pause has run out."""
    return await _step(store, "switch", generation, keys.BOARDS_CHANNEL, keys.EVERYTHING)


async def abandon(store: Store, generation: keys.Generation) -> None:
    """Does nothing to one that has become live."""
    await _step(store, "abandon", generation)


async def sweep(store: Store) -> None:
    async for names in store.link.scan(keys.GENERATION_PREFIX):
        owners = [name.removeprefix(keys.GENERATION_PREFIX).partition(":")[0] for name in names]
        await store.link.run(_SWEEP, [keys.GENERATIONS, *names], owners)


async def _step(
    store: Store, step: str, generation: keys.Generation, *args: str | bytes | int
) -> bool:
    names = [keys.GENERATIONS, keys.SWITCHING]
    return bool(await store.link.run(_SWITCH, names, [step, generation.name, *args]))
