"""`fivefold replica`."""

from typing import Any

import rich_click as click

from fivefold.features.moderation import record
from fivefold.store import replicas
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options


@click.group()
def replica() -> None:
    """Looks after the replicas that play waits for."""


@replica.command()
@acting.reason
@options.store
def retire(**given: Any) -> None:
    """Lets play go on without the replicas that are missing.

    First make sure that none of them has been promoted: moves made here would not reach it.
    """
    act = acting.act_of(given)

    async def stop_waiting(store: Store) -> int:
        # The record cannot be written until this is done.
        if retired := await replicas.retire(store.connection, int(store.durability == "replicas")):
            await record.note(store, act, "retire_replicas", str(retired))
        return retired

    count = runner.on_store(given, stop_waiting)
    told = f"Retired {counted(count, 'replica')}." if count else "No replica is missing."
    output.result({"retired": count}, told)
