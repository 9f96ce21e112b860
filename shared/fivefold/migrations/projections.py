"""Format 1 kept four projections as one, with one generation and one set of checkpoints.

Format 2 fell back on those wherever a projection had none of its own yet.
"""

from collections.abc import AsyncIterator

from fivefold.engine.projections import FIRST_GENERATION, GENERATIONS, PREFIX, Generation
from fivefold.store import replies
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

_JOINT = ("boards", "profiles", "lists", "inbox")
_LATER = ("playing", "ratings", "tournaments")
_JOINT_PAUSE = "fivefold:{r}:switching"


async def split(store: Store) -> AsyncIterator[int]:
    connection = store.connection
    if live := await connection.one(GENERATIONS, "HGET", GENERATIONS, "live"):
        for name in (*_JOINT, *_LATER):
            await write_even_if_full(
                connection, "HSETNX", GENERATIONS, f"live:{name}", replies.text(live)
            )
    spent = {_JOINT_PAUSE}
    for name in _JOINT:
        own = await connection.one(GENERATIONS, "HGET", GENERATIONS, f"live:{name}")
        joint = f"{PREFIX}{replies.text(own) if own else FIRST_GENERATION}:checkpoints"
        for log, position in (await store.connection.read_hash(joint)).items():
            if log != b"accounts" or name == "boards":
                checkpoint = (replies.text(log), replies.text(position))
                await write_even_if_full(connection, "HSETNX", f"{joint}:{name}", *checkpoint)
        spent.add(joint)
        yield 1
    await connection.one(GENERATIONS, "HDEL", GENERATIONS, "live", "building")
    await connection.one(GENERATIONS, "DEL", *spent, confirmed=True)


async def start_over(store: Store, live: Generation) -> None:
    """Deletes a projection, which the ranking service then makes again.

    It is for a step that cannot read the archive, as when a repair migrates a store.
    """
    async for names in store.connection.scan(live.key_prefix):
        await store.connection.read(live.checkpoints, [("UNLINK", name) for name in names])
    await store.connection.one(live.checkpoints, "DEL", live.checkpoints)
