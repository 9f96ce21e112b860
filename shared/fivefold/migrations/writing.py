"""How a step writes to a partition: by a commit, so that it cannot cross any other writer."""

import secrets

from fivefold.engine.commit import Fence, Writes, commit
from fivefold.engine.partition import Partition
from fivefold.store.opening import Store


async def commit_after(store: Store, partition: Partition, fence: Fence, writes: Writes) -> Fence:
    """Gives the new fence. Raises `Conflict` if another has committed since `fence` was read."""
    new = Fence(b"%s migration-%s" % (fence.cursor, secrets.token_hex(4).encode()))
    await commit(store, partition, fence, new, writes)
    return new
