"""`fivefold backup`."""

from typing import TYPE_CHECKING, Any

import rich_click as click

from fivefold.store.meta import FORMAT
from fivefold_ops.cli import runner
from fivefold_ops.cli.audit import force
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.store_options import operator_store

if TYPE_CHECKING:
    from fivefold_ops.backup.amounts import Saved


@click.command()
@click.argument("file")
@force
@acting.reason
@options.store
def backup(file: str, **given: Any) -> int:
    """Writes the whole site to FILE, secrets too. The store may be in use."""
    done = runner.run(_save(file, given))
    if done.lacks:
        output.warning(done.lacks)
    for warning in done.warnings:
        output.warning(f"{warning} Run `fivefold audit`.")
    if not files.is_standard_output(file):
        amount = done.in_words()
        output.result(
            done.as_json(), f"Saved {amount} in {file}. It holds secrets; keep it private."
        )
    return 1 if done.warnings or done.lacks else 0


async def _save(file: str, given: dict[str, Any]) -> "Saved":
    from fivefold_ops.backup import remains, saving

    async with operator_store(given, check_archive=False, allow_older=True) as store:
        logs = await remains.logs_of(store)
        if logs.lacks:
            if files.would_replace(file):
                raise CannotRun(
                    f"{logs.cause.rstrip('.')}. A backup without the archive never replaces"
                    f" another, and {file} exists. Name a new file to save what Redis has."
                )
            output.warning(logs.cause)
        with (
            files.writing(file, force=given["force"], secret=True) as sink,
            output.bar("Saving") as progress,
        ):
            # The backup of an older store is the way back, so that store is left as it is.
            if store.format == FORMAT:
                await acting.note_reading(store, given, "backup")
            return await saving.save(store, logs, sink, file, progress)
