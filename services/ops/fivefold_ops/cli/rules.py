"""`fivefold rules`."""

from pathlib import Path
from typing import Any

import rich_click as click
from msgspec.structs import asdict

from fivefold.api.rule_sets import public_rules
from fivefold.features.moderation import rule_sets
from fivefold.features.rule_sets import catalogue
from fivefold.features.rule_sets.catalogue import Listed
from fivefold.rules import RULES, RuleSet
from fivefold.store.opening import Store
from fivefold_ops.cli import rules_card, runner
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.io import output, rules_file
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import Options, names_a_store


@click.group()
def rules() -> None:
    """Adds, lists, shows and retires rule sets."""


@rules.command()
@click.argument("file")
@option("--dry-run", "Print the card and its par, and store nothing.", is_flag=True)
@acting.reason
@options.store
def add(file: str, dry_run: bool, **given: Any) -> None:
    """Adds the rule set that a TOML file describes, and prints its card and its par."""
    text, act = rules_file.read_text(file), act_of(given)

    async def check(store: Store) -> tuple[RuleSet, Listed | None]:
        known = {name: one.rules for name, one in (await catalogue.read_all(store)).items()}
        described = rules_file.described(file, text, known)
        return described, await rule_sets.check(store, described)

    if dry_run and not names_a_store(given):
        new = rules_file.described(file, text, RULES)
        there = Listed(RULES[new.id]) if new.id in RULES else None
        rule_sets.check_id(new, there)
    else:
        new, there = runner.on_store(given, check)
    # The par comes first, so that the table is ready for the first game, and Ctrl-C adds nothing.
    shown = _show(there or Listed(new), Folder(given["data"]).tables, keep_table=not dry_run)
    added = not dry_run and runner.on_store(given, lambda store: rule_sets.add(store, act, new))
    if added:
        said = f"Added {new.id}. It can be played now."
    elif there or not dry_run:
        said = f"The store has {new.id} already{', retired' if shown['retired'] else ''}."
    else:
        said = "This was a dry run, and nothing is stored."
    output.result(shown | {"added": added}, said)


@rules.command("list")
@options.store
def list_rules(**given: Any) -> None:
    """Lists the rule sets."""
    found = runner.on_store(given, catalogue.read_all).values()
    items = [public_rules(one.rules, one.retired) for one in found]
    rows = (
        (one.id, one.name, len(one.boxes), one.throws, "retired" if one.retired else "offered")
        for one in items
    )
    output.result({"items": items}, output.table(("id", "name", "boxes", "throws", "state"), rows))


@rules.command()
@click.argument("id")
@options.store
def show(id: str, **given: Any) -> None:
    """Prints a rule set's card and its par."""
    listed = runner.on_store(given, lambda store: catalogue.named(store, id))
    output.result(_show(listed, Folder(given["data"]).tables, keep_table=True))


@rules.command()
@click.argument("id")
@acting.reason
@options.store
def retire(id: str, **given: Any) -> None:
    """Lets a rule set start no new games. It keeps its history and its boards."""
    _set_retired(given, id, retired=True)


@rules.command()
@click.argument("id")
@acting.reason
@options.store
def offer(id: str, **given: Any) -> None:
    """Offers a retired rule set again."""
    _set_retired(given, id, retired=False)


def _set_retired(given: Options, typed: str, retired: bool) -> None:
    async def change(store: Store) -> tuple[RuleSet, bool]:
        changed = await rule_sets.set_retired(store, act_of(given), typed, retired)
        return await catalogue.in_path(store, typed), changed

    found, changed = runner.on_store(given, change)
    state = "retired" if retired else "offered"
    output.result(
        public_rules(found, retired), f"{found.id} is {state} {'now' if changed else 'already'}."
    )


def _show(listed: Listed, tables: Path, keep_table: bool) -> dict[str, object]:
    """Prints the card at once, and the par when it is known. Returns both for `--json`."""
    from fivefold.solver.solve import Solver, build_table
    from fivefold.solver.table_file import TableError, load, load_or_build

    shown = public_rules(listed.rules, listed.retired)
    if not output.wants_json():
        output.result(None, *rules_card.lines(shown))
    solver = load(tables, listed.rules)
    with output.bar("Solving") as progress:
        if not solver and keep_table:
            try:
                solver = load_or_build(tables, listed.rules, progress)
            except TableError as error:
                output.warning(str(error))
        solver = solver or Solver(listed.rules, build_table(listed.rules, progress))
    if not output.wants_json():
        output.result(None, f"Par, the mean total with best play, is {solver.par:.4f}.")
    return asdict(shown) | {"par": solver.par}
