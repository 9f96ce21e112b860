"""`fivefold import players` and `import results`."""

import io
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import rich_click as click
from msgspec.structs import asdict

from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import dates, roster
from fivefold_ops.importing import players as importing_players
from fivefold_ops.importing import results as importing_results
from fivefold_ops.importing.report import Plan, Report
from fivefold_ops.importing.sheet import Columns, Sheet
from fivefold_ops.io import files, output
from fivefold_ops.io.output import counted
from fivefold_ops.launcher import services
from fivefold_ops.settings import acting, options, parsers
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import Options


def _encoding(text: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), text.strip()).encoding
    except LookupError:
        raise ValueError(f"{text!r} is no encoding; name one such as cp1252 or utf-16") from None


_options = options.together(
    click.argument("file"),
    option("--dry-run", "Check the file, and write nothing.", is_flag=True),
    option("--skip-bad", "Import the sound rows, even if others have faults.", is_flag=True),
    option(
        "--encoding",
        "The file's, if it has no BOM.",
        type=options.Typed("name", _encoding),
        default="utf-8",
    ),
    option(
        "--date-order",
        "Whether 03/04/21 begins with the day, the month or the year.",
        type=options.word(*dates.ORDERS),
    ),
    option(
        "--times-in",
        "The time zone of the file's times that have no offset.",
        type=options.Typed("zone", parsers.time_zone),
        show_default="the site's",
    ),
    acting.reason,
    options.store,
)


@click.group("import")
def import_() -> None:
    """Brings in an older site's players and results. Running one again adds nothing."""


@import_.command()
@option("--site", "The site's folder, whose reserved names are refused.", type=options.PATH)
@option("--skip-columns", "Leave out the columns whose headings are unknown.", is_flag=True)
@_options
def players(**given: Any) -> int:
    """Imports a CSV file with `name`, and perhaps `id`, `email`, `password_hash` and `joined`."""
    reserved = services.branding(given).reserved_names
    work = partial(importing_players.import_players, reserved=reserved)
    return _run(given, "player", importing_players.COLUMNS, work)


@import_.command()
@option(
    "--players-by",
    "What `player` holds, if one player's old id is another's name.",
    type=options.word(*roster.PLAYERS_BY),
)
@_options
def results(players_by: str | None, **given: Any) -> int:
    """Imports a CSV file with `player` (an old id or a name), `rules`, `score` and `finished`."""
    work = partial(importing_results.import_results, players_by=players_by)
    return _run(given, "result", importing_results.COLUMNS, work)


def _run(
    given: Options, noun: str, columns: Columns, work: Callable[[Store, Plan], Awaitable[Report]]
) -> int:
    """Gives exit 1 if a row is bad, unless such rows are to be skipped."""
    act, dry_run, skip_bad = acting.act_of(given), given["dry_run"], given["skip_bad"]

    async def opened(store: Store) -> Report:
        reader = dates.Dates(
            order=given["date_order"],
            site_zone=store.time_zone,
            clock_zone=given["times_in"],
            now=store.clock.now(),
        )
        return await work(store, Plan(sheet, reader, act, dry_run=dry_run, skip_bad=skip_bad))

    with files.rereading(given["file"]) as file:
        sheet = Sheet(file, given["file"], given["encoding"], columns)
        if not given.get("skip_columns"):
            _check_headings(sheet, given["file"])
        report = runner.on_store(given, opened)
    report.ignored_columns = sheet.ignored
    output.result(asdict(report) | {"dry_run": dry_run})
    if not output.wants_json():
        _show(report, noun, dry_run, skip_bad)
    return int(bool(report.bad and not skip_bad))


def _check_headings(sheet: Sheet, name: str) -> None:
    """Stops where `Mail` may be meant for `email`, since no later import could add it."""
    if sheet.ignored and sheet.absent:
        raise CannotRun(
            f"{name} has the unknown {'columns' if sheet.ignored[1:] else 'column'}"
            f" {', '.join(map(repr, sheet.ignored))}, and no"
            f" {' or '.join(f'`{one}`' for one in sheet.absent)}, which cannot be added later."
            " Correct the header, or give --skip-columns."
        )


def _show(report: Report, noun: str, dry_run: bool, skip_bad: bool) -> None:
    remarks = sorted([*report.faults, *report.notes], key=lambda one: one.line)
    for one in remarks:
        # There may be a great many, and the console is slow.
        print(output.printable(f"line {one.line}: {one.reason}"))
    lines = []
    if report.ignored_columns:
        lines.append(f"These columns are not read: {', '.join(report.ignored_columns)}.")
    if (listed := len({one.line for one in report.faults})) < report.bad:
        lines.append(f"Only the first {listed:,} bad rows are listed.")
    counts = {
        "new": report.new,
        "imported before": report.existing,
        "of erased players": report.erased,
        "bad": report.bad,
    }
    parts = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    lines.append(f"The file has {counted(report.rows, 'row')}{': ' * bool(parts)}{parts}.")
    if dry_run:
        lines.append("This was a dry run, and nothing is stored.")
    elif report.bad and not skip_bad and not report.imported:
        lines.append("Nothing was imported. Mend the bad rows, or give --skip-bad.")
    else:
        lines.append(f"Imported {counted(report.imported, noun)}.")
    output.result(None, *lines)
