"""`fivefold backup`, `restore` and `reapply`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import rich_click as click
from click.core import ParameterSource
from rich.filesize import decimal

from fivefold import times
from fivefold.api.operators import Action
from fivefold.features.moderation import record
from fivefold.runtime import logs, priority
from fivefold.runtime.process import run_service
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.cli.audit import force
from fivefold_ops.cli.operators import target_of
from fivefold_ops.cli.recovery import tell_reseeded
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, backups, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import option, variable
from fivefold_ops.settings.store_options import located, store_settings

if TYPE_CHECKING:
    from fivefold_ops.backup.amounts import Kept, Skipped

_PAUSED = (
    "Webhooks and reminders are paused, so that a trial reaches nobody. If this is the real site,"
    " run `fivefold webhook resume`."
)

_skip = option(
    "--skip", "The id of an action to leave out. It may be repeated.", multiple=True, metavar="ID"
)


@click.command()
@click.argument("file", required=False)
@option(
    "--into",
    "Add a backup to this folder, sharing history with those before it.",
    type=options.PATH,
    # FIVEFOLD_INTO is the mirror's database.
    envvar=variable("--backup-into"),
    metavar="FOLDER",
)
@option(
    "--keep",
    "How many of the folder's backups to keep.",
    envvar=variable("--backup-keep"),
    **backups.KEEP,
)
@option("--every", "Keep running, and add one every so many seconds.", type=backups.SECONDS)
@force
@acting.reason
@options.store
@options.logging
@click.pass_context
def backup(context: click.Context, /, file: str | None, **given: Any) -> int:
    """Saves the whole site, secrets too, in FILE or --into a folder. The store may be in use."""
    from fivefold_ops.backup import taking
    from fivefold_ops.backup.folder import Folder, is_folder

    if file is not None:
        for name in ("into", "keep", "every"):
            if context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
                raise CannotRun(f"--{name} is for a folder. Give either FILE or --into FOLDER.")
        if is_folder(file):
            raise CannotRun(f"{file} is a folder. Name a file, or put --into before it.")
        done = runner.run(taking.to_file(file, given))
    elif not given["into"]:
        raise CannotRun("Name a file, or a folder with --into.")
    elif given["every"]:
        form = "json" if output.wants_json() else given["log_format"]
        logs.configure("backup", given["log_level"], form)
        priority.lower()
        run_service(taking.on_schedule(Folder(given["into"]), given, given["every"]))
        return 0
    else:
        done = runner.run(taking.into_folder(Folder(given["into"]), given))
    if done.lacks:
        output.warning(done.lacks)
    for warning in done.warnings:
        output.warning(f"{warning} Run `fivefold audit`.")
    if not files.is_standard_output(done.file):
        added = (
            f", as of {done.at}, by adding {decimal(done.added_bytes)}" if done.added_bytes else ""
        )
        output.result(
            done.as_json(),
            f"Saved {done.in_words()} in {done.file}{added}. It holds secrets; keep it private.",
            *_tell_kept(done.kept),
        )
    return 1 if done.warnings or done.lacks else 0


def _tell_kept(kept: "Kept | None") -> Iterator[str]:
    if kept:
        deleted = f" Deleted {counted(kept.deleted, 'older backup')}." if kept.deleted else ""
        yield f"The folder has {counted(kept.backups, 'backup')}, back to {kept.oldest}.{deleted}"


@click.command()
@click.argument("file", metavar="FILE|FOLDER")
@option(
    "--at",
    "Take the newest backup from before this time, which is in UTC unless it has an offset.",
    type=options.TIME,
)
@option(
    "--reapply",
    "Whether the folder's later erasures and bans stay in force.",
    type=options.SWITCH,
    default="on",
    metavar="on|off",
)
@_skip
@option("--dry-run", "Only check the backup, and list what would be reapplied.", is_flag=True)
@option(
    "--resume-deliveries",
    "Send webhooks and reminders at once. Leave it out for a trial.",
    is_flag=True,
)
@acting.reason
@options.store
@options.new_store
def restore(file: str, **given: Any) -> int:
    """Puts a backup into an empty store, then reseeds open games and rebuilds."""
    from fivefold_ops.backup import amounts, loading, reapplying

    async def load(checked: loading.Backup, later: reapplying.Later | None) -> amounts.Restored:
        async with located(given, create=True) as settings:
            return await loading.restore(
                settings, checked, act, later=later, resume_deliveries=given["resume_deliveries"]
            )

    act = act_of(given)
    with loading.checked(file, given["at"]) as checked:
        loading.check_shape(store_settings(given, ""), checked)
        at, later = times.to_text(checked.at), None
        if checked.read_later and given["reapply"]:
            hint = f"If it is from before {at}, the backup has it: name an earlier time with --at."
            later = reapplying.skipping(checked.read_later(), given["skip"], hint)
        elif given["skip"]:
            raise CannotRun("Leave --skip out: a single file, or --reapply off, reapplies nothing.")
        if given["dry_run"]:
            due = later.erasures_and_bans().actions if later else []
            due = [one for one in due if later and one.id not in later.skip]
            output.result(
                {"file": checked.name, "at": at, "reapplied": due},
                f"The backup of {at} is whole.",
                *_tell_reapplied("Would try", due, []),
            )
            return 0
        done = runner.run(load(checked, later))
    output.warning(done.warning)
    output.result(
        done.as_json(),
        f"Restored {done.in_words()}, as of {done.at}.",
        *(_tell_reapplied("Reapplied", done.reapplied, done.skipped) if later else ()),
        *tell_reseeded(done.reseeded, done.not_reseeded),
        _PAUSED if done.deliveries_paused else "Webhooks and reminders are sent again.",
    )
    return 1 if done.not_reseeded else 0


@click.command()
@click.argument("file", metavar="FILE|FOLDER")
@_skip
@option("--dry-run", "Only say what it would try.", is_flag=True)
@options.store
def reapply(file: str, dry_run: bool, **given: Any) -> None:
    """After a restore, does again the erasures, bans and voids that a newer record has.

    It also removes again the operators and webhooks that the restore has brought back.
    Name a folder of backups, a newer backup, or what `fivefold actions --all --json` printed.
    """
    from fivefold_ops.backup import reapplying

    later = reapplying.skipping(reapplying.read(file), given["skip"], "--dry-run lists them.")

    async def run(store: Store) -> reapplying.Reapplied:
        done = await reapplying.reapply(store, act_of(given), later, dry_run)
        told = [*done.reapplied, *(one.action for one in done.skipped)]
        await record.name_targets(store, [] if output.wants_json() else told)
        return done

    done = runner.on_store(given, run)
    verb = "Would try" if dry_run else "Reapplied"
    output.result(done, *_tell_reapplied(verb, done.reapplied, done.skipped))


def _tell_reapplied(
    verb: str, done: Sequence[Action], skipped: Sequence["Skipped"]
) -> Iterator[str]:
    def line(action: Action) -> str:
        return f"{action.id} {action.type} {target_of(action)}, of {action.decided_at or action.at}"

    yield f"{verb} {counted(len(done), 'action')}{':' if done else '.'}"
    yield from (f"  {line(action)}" for action in done)
    yield from (f"Not done: {line(one.action)}. {one.why}" for one in skipped)


COMMANDS = (backup, restore, reapply)
