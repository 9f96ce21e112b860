"""Begins a generation of some projections, makes it the live one, and deletes the others."""

import secrets
from collections.abc import Sequence

from fivefold import declared
from fivefold.engine.projections import EVERYTHING, GENERATIONS, PREFIX, Generation, Projection
from fivefold.features.changes import BOARDS_CHANNEL
from fivefold.store.connection import Script
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

PAUSE_MS = 3000

_SWITCH = Script(__file__, "switch")
_SWEEP = Script(__file__, "sweep")
_OWNERS = {
    one.namespace + family: one.name
    for one in declared.projections().values()
    for family in one.families
}


async def begin(store: Store, projections: Sequence[Projection]) -> list[Generation]:
    """Begins new generations. Any others that are being built have their writes refused."""
    name = secrets.token_hex(4)
    generations = [Generation(projection, name) for projection in projections]
    await _step(store, "begin", generations)
    return generations


async def pause_live(store: Store, successors: Sequence[Generation]) -> bool:
    """Stops writes to the live ones for a moment. False if a successor has been replaced."""
    return await _step(store, "pause", successors)


async def switch_to(store: Store, generations: Sequence[Generation]) -> bool:
    """Makes the generations live, all at once. Returns False if the pause has run out."""
    return await _step(store, "switch", generations)


async def abandon(store: Store, generations: Sequence[Generation]) -> None:
    """Does nothing to one that has become live."""
    for generation in generations:
        await _step(store, "abandon", [generation])


async def delete(store: Store, projection: Projection) -> None:
    """Deletes a projection, by making its live generation one that has no keys."""
    await write_even_if_full(
        store.connection, "HSET", GENERATIONS, projection.own("live"), "deleted"
    )
    await store.connection.one(GENERATIONS, "HDEL", GENERATIONS, projection.own("building"))
    await sweep(store)


async def sweep(store: Store) -> None:
    async for names in store.connection.scan(PREFIX):
        args = [word for name in names for word in _generation_and_owners(name)]
        await store.connection.run(_SWEEP, [GENERATIONS, *names], args)


def _generation_and_owners(key: str) -> tuple[str, str]:
    generation, _, name = key.removeprefix(PREFIX).partition(":")
    family, _, rest = name.partition(":")
    owner = rest if family == "checkpoints" else _OWNERS.get(family)
    if family.count("/") > 1:
        owner = family.rpartition("/")[0]
    return generation, owner or " ".join(declared.projections())


async def _step(store: Store, step: str, generations: Sequence[Generation]) -> bool:
    projections = [generation.projection for generation in generations]
    fields = [one.own(field) for one in projections for field in ("live", "building")]
    args: list[str | bytes | int] = [step, generations[0].name, PAUSE_MS]
    args += (BOARDS_CHANNEL, EVERYTHING, *fields)
    names = [GENERATIONS, *(one.pause for one in projections)]
    return bool(await store.connection.run(_SWITCH, names, args))
