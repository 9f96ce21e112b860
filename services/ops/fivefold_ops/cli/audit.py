"""`fivefold audit`, `export` and `verify`."""

import gzip
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich_click as click
from msgspec.structs import replace

from fivefold import declared
from fivefold.features.moderation import cheats
from fivefold.features.tournaments import use_cases
from fivefold.runtime import process
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store, open_store
from fivefold_ops.audit.findings import verdict
from fivefold_ops.audit.leads import fair_play_leads
from fivefold_ops.cli import runner
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output, rules_file
from fivefold_ops.io.output import counted
from fivefold_ops.settings import options, selection
from fivefold_ops.settings.boards import boards_of
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import OPERATOR_PATIENCE, Options, located

if TYPE_CHECKING:
    from fivefold_ops.audit.fingerprint import Fingerprint
    from fivefold_ops.audit.report import Pinned, Report
    from fivefold_ops.audit.run import Plan

_filters = options.together(
    option("--game", "Only this game; may be repeated.", multiple=True, metavar="ID"),
    option("--player", "Only this player's games, by id, name or e-mail."),
    option(
        "--since", "Only games that ended then or later. UTC, or give an offset.", type=options.TIME
    ),
    option("--until", "Only games that ended before then.", type=options.TIME),
)
force = option("--force", "Replace the file if it exists.", is_flag=True)


@click.command()
@_filters
@option("--tournament", "Only this tournament and its games.", metavar="ID")
@option("--save", "Write a fingerprint of the history so far.", metavar="FILE")
@option("--against", "Check that the history of a fingerprint is unchanged.", metavar="FILE")
@force
@option("--fair-play", "List players whose luck, accuracy or wins are beyond belief.", is_flag=True)
@option("--jobs", "Processes to use.", type=click.IntRange(1, 256), show_default="all cores")
@options.plugins
@options.store
def audit(**given: Any) -> int:
    """Replays and checks the store, beside live traffic."""
    from fivefold_ops.audit import fingerprint
    from fivefold_ops.audit.run import Plan
    from fivefold_ops.audit.workers import cores, process_pool

    save, against = given["save"], given["against"]
    is_filtered = given["game"] or any(
        given[one] is not None for one in ("player", "since", "until", "tournament")
    )
    if is_filtered and (save is not None or against is not None):
        raise CannotRun("A fingerprint covers the whole history. Leave the filters out.")
    if save and files.is_standard_output(save):
        raise CannotRun("The report goes to standard output. Give --save a file's name.")
    saved = None if against is None else fingerprint.read(against)
    if save is not None:
        files.check_writable(save, force=given["force"])
    with process_pool(given["jobs"] or (1 if given["game"] else cores())) as pool:
        plan = Plan(save=save is not None, against=saved, jobs=given["jobs"], pool=pool)
        report, taken = runner.run(_audit(given, plan))
    report.against = _pinned(against, saved) if saved else None
    if taken:
        with files.writing(save, force=given["force"]) as file:
            file.write(taken.encode())
        report.saved = _pinned(save, taken)
    output.result(report.as_json(), *_tell(report, save))
    return 0 if report.ok else 1


async def _audit(given: Options, plan: "Plan") -> tuple["Report", "Fingerprint | None"]:
    from fivefold_ops.audit.run import Audit

    async with (
        located(given) as settings,
        open_store(settings, create=False, patience=OPERATOR_PATIENCE) as store,
    ):
        chosen = await selection.select(store, given)
        aggregate = None
        if given["tournament"] is not None:
            found = await use_cases.find(store, given["tournament"])
            aggregate = ("tournaments", found.id)
            chosen = replace(chosen, games=frozenset(found.results))
        tables = Folder(given["data"]).tables if given["fair_play"] else None
        plan = plan._replace(
            selection=chosen, tables=tables, boards=boards_of(given), aggregate=aggregate
        )
        work = Audit(store, settings, plan)
        with output.bar("Auditing") as progress:
            report = await work.run(progress)
        if tables:
            report.fair_play = await fair_play_leads(
                store, work.fair_play, work.traded_wins, chosen.player
            )
        if report.fair_play and not (chosen.player or chosen.games):
            # For the console. An audit must also work on a store that takes no writes.
            with suppress(StoreError):
                await cheats.save_leads(store, report.fair_play["players"])
        return report, work.fingerprint


def _pinned(file: str, one: "Fingerprint") -> "Pinned":
    from fivefold_ops.audit.report import Pinned

    return Pinned(file, one.at, one.games, one.events, one.digest)


def _tell(report: "Report", save: str | None) -> Iterator[object]:
    yield f"Replayed {counted(report.games, 'game')} with {counted(report.events, 'event')}."
    for name, noun in declared.audited().items():
        if count := report.checked.get(name):
            yield f"Replayed {counted(count, noun)}."
    if not report.whole_store:
        yield "With a filter, projections, invitations, the record and counts are not checked."
    elif report.projection_lag:
        behind = counted(report.projection_lag, "log entry", "log entries")
        yield f"Boards and profiles were {behind} behind, and were checked as far as they went."
    if report.unchecked_boards:
        unchecked = ", ".join(report.unchecked_boards)
        yield f"Not checked, since they have stopped or have other --plugins: {unchecked}."
    dice = report.dice
    faces = ", ".join(f"{face}: {count:,}" for face, count in enumerate(dice.faces, 1))
    yield f"{counted(dice.thrown, 'die', 'dice')} thrown. {faces}."
    if dice.p_value is not None:
        yield f"Chi-square {dice.chi_square:.2f} with 5 degrees of freedom, p = {dice.p_value:.3g}."
    if report.fair_play is not None:
        yield from _tell_fair_play(report.fair_play)
    if report.against and report.ok:
        pinned = counted(report.against.events, "event")
        yield f"The history up to {report.against.at} is unchanged: {pinned}."
    if report.saved:
        yield f"Saved a fingerprint in {save}. Keep it where this store's operators cannot write."
    elif save:
        yield f"Did not write {save}."
    yield from verdict(report.findings, report.faults)


def _tell_fair_play(fair_play: dict[str, Any]) -> Iterator[object]:
    players = fair_play["players"]
    listed = sum(bool(one["reasons"]) for one in players)
    yield f"Fair play: {listed:,} of {counted(fair_play['weighed'], 'player')} beyond belief."
    if players:
        headings = ("player", "name", "beyond belief", "cards", "luck a card", "odds of that luck")
        rows = (
            (
                one["player"],
                one["name"],
                ", ".join(one["reasons"]) or None,
                one["cards"],
                round(one["luck_per_card"], 1),
                f"1 in 10^{one['odds_exponent']:.1f}",
                round(one["mistakes_per_card"], 2),
                f"{one['best_moves']}/{one['decisions']}",
            )
            for one in players
        )
        yield output.table((*headings, "mistakes a card", "best moves"), rows)
    if winners := [one for one in players if one["wins"]]:
        counts = ("wins", "wins_by_early_forfeit", "wins_against_few", "wins_against_new")
        yield output.table(
            ("name", "wins", "by early forfeit", "against the same few", "against new accounts"),
            ([one["name"], *(one[count] for count in counts)] for one in winners),
        )
    if listed:
        yield "These are leads to follow, not verdicts."


@click.command()
@option(
    "--output",
    "A name ending in .gz packs it; - is standard output.",
    "name",
    required=True,
    metavar="FILE",
)
@option(
    "--voided",
    "Where the list of voided games goes.",
    "voids",
    metavar="FILE",
    show_default="the output's name with .voided added",
)
@option("--private", "Include private games, which are otherwise left out.", is_flag=True)
@_filters
@force
@options.store
def export(name: str, voids: str | None, private: bool, **given: Any) -> None:
    """Writes finished games as JSON Lines, with no personal data, and lists the voided ones."""
    from fivefold_ops.export import writer

    if voids and files.are_same(voids, name):
        raise CannotRun("--voided and --output must name two different files.")
    # The list beside an export is a part of it, so one that an earlier export left is replaced.
    replace_list = given["force"] or not voids
    if not voids and not files.is_stream(name):
        voids = f"{name}.voided"

    async def write(store: Store) -> writer.Exported:
        chosen = await selection.select(store, given)
        with files.writing(name, force=given["force"]) as file, ExitStack() as stack:
            sink: Any = file
            listed = stack.enter_context(files.writing(voids or os.devnull, force=replace_list))
            if name.lower().endswith(".gz"):
                sink = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=6, fileobj=file))
            progress = stack.enter_context(output.bar("Exporting"))
            return await writer.export(
                store, chosen, sink.write, listed.write, name, progress, private=private
            )

    done = runner.on_store(given, write)
    done.voids_file, marked = voids, counted(done.voids, "game")
    if done.voids and not voids:
        output.warning(f"Operators have corrected {marked} in this export. --voided lists them.")
    if not any(map(files.is_standard_output, (name, voids or ""))):
        beside = [f"Listed {marked} with a void or another correction in {voids}."] if voids else []
        if done.private_left_out:
            left_out = counted(done.private_left_out, "private game")
            beside.append(f"Left out {left_out}; --private includes them.")
        if done.imported_left_out:
            left_out = counted(done.imported_left_out, "imported result")
            beside.append(f"Left out {left_out}, with no events; `fivefold mirror` copies them.")
        amount = f"{counted(done.games, 'game')} with {counted(done.events, 'event')}"
        output.result(done, f"Wrote {amount} to {name}.", *beside)


@click.command()
@click.argument("file", default=files.STANDARD)
@option(
    "--rules",
    "A rule set that the games need: its TOML, or what GET /v1/rules gives. May be repeated.",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
)
@options.as_json
def verify(file: str, rules: tuple[Path, ...]) -> int:
    """Checks exported games with no store. FILE may be gzipped, or - for standard input."""
    from fivefold_ops.export import verifier

    process.collect_rarely()
    known = rules_file.with_shipped(map(str, rules))
    with files.reading(file) as source, output.bar("Verifying") as progress:

        def checked_one() -> None:
            with suppress(OSError):
                progress(source.tell(), os.fstat(source.fileno()).st_size)

        report = verifier.verify(source, checked_one, known)
    if report.ok and not report.events:
        raise CannotRun(f"There are no events in {'the input' if file == '-' else file}.")
    size = f"{counted(report.games, 'game')} with {counted(report.events, 'event')}"
    lines = [f"Read {size}." if report.unchecked else f"Checked {size}."]
    if report.ok or report.faults:
        lines += verdict(report.findings, report.faults)
    if report.undescribed:
        lines.append(
            f"Cannot tell whether the games under {', '.join(report.undescribed)} went fairly."
            " Give --rules a file with their rule set: its TOML, or what GET /v1/rules gives."
        )
    elif report.unchecked:
        lines.append(
            f"Cannot tell whether {counted(len(report.unchecked), 'game')}, such as"
            f" {report.unchecked[0]}, went fairly: this version does not know all of the events."
            " Upgrade Fivefold."
        )
    output.result(report, *lines)
    return 1 if report.faults else 2 if report.unchecked else 0


COMMANDS = (audit, export, verify)
