"""`fivefold backup`."""

from typing import TYPE_CHECKING, Any

import rich_click as click

from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.cli.audit import force
from fivefold_ops.io import files, output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options

if TYPE_CHECKING:
    from fivefold_ops.backup.loading import Restored
    from fivefold_ops.backup.saving import Saved


@click.command()
@click.argument("file")
@force
@acting.reason
@options.store
def backup(file: str, **given: Any) -> int:
    """Writes the whole site to FILE, secrets too. The store may be in use."""
    from fivefold_ops.backup import saving

    async def save(store: Store) -> saving.Saved:
        with (
            files.writing(file, force=given["force"], secret=True) as sink,
            output.bar("Saving") as progress,
        ):
            # On format 1 the entry would make the file one that the older Fivefold refuses.
            if store.format > 1:
                await acting.note_reading(store, given, "backup")
            return await saving.save(store, sink, file, progress)

    done = runner.on_store(given, save)
    for warning in done.warnings:
        output.warning(f"{warning} Run `fivefold audit`.")
    if not files.is_standard_output(file):
        amount = amount_of(done)
        output.result(done, f"Saved {amount} in {file}. It holds secrets; keep it private.")
    return 1 if done.warnings else 0


def amount_of(done: "Saved | Restored") -> str:
    return (
        f"{counted(done.games, 'game')}, {counted(done.events, 'event')},"
        f" {counted(done.invitations, 'invitation')} and {counted(done.accounts, 'account')}"
    )
