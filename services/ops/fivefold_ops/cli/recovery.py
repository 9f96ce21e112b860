"""`fivefold rebuild`, `repair` and `reseed`."""

from collections.abc import Iterator
from typing import Any

import rich_click as click
from msgspec.structs import asdict

from fivefold import declared
from fivefold.features.boards import named
from fivefold.features.moderation import record
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.boards import boards_of
from fivefold_ops.settings.options import option


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.plugins
@acting.reason
@options.store
def rebuild(names: tuple[str, ...], **given: Any) -> None:
    """Builds projections again from the logs, and switches over.

    `fivefold status` lists their names. With none, all are rebuilt.
    """
    from fivefold_ranking import named_boards
    from fivefold_ranking import rebuild as rebuilding

    boards, typed = boards_of(given), [name.strip().lower() for name in names]
    own = [name for name in typed if name in declared.projections()]
    others = [name.removeprefix(named.PREFIX) for name in typed if name not in own]

    async def build(store: Store) -> tuple[rebuilding.Rebuilt, list[str]]:
        known = {*boards, *await named.read_all(store)}
        if unknown := set(others) - known:
            choices = ", ".join([*declared.projections(), *sorted(known)])
            raise CannotRun(f"{min(unknown)!r} is not one of {choices}.")
        await record.note(store, act_of(given), "rebuild", " ".join(typed))
        done, left = rebuilding.Rebuilt("", 0, []), list[str]()
        with output.bar("Rebuilding") as progress:
            if own or not typed:
                done = await rebuilding.rebuild(store, progress, own)
            if others or (known and not typed):
                here, left = await named_boards.rebuild_boards(store, boards, others)
                done.projections += [named.PREFIX + name for name in here]
        return done, left

    done, left = runner.on_store(given, build)
    lines = [f"Rebuilt {', '.join(done.projections)}."] if done.projections else []
    if done.generation:
        entries = counted(done.log_entries, "log entry", "log entries")
        lines.append(f"Generation {done.generation} is live, from {entries}.")
    if left:
        lines.append(
            f"The ranking service rebuilds {', '.join(left)}, with the plugin that it loaded at"
            " its start. If you have changed that, restart it."
        )
    output.result(asdict(done) | {"left_to_service": left}, *lines)


@click.command()
@option("--accept-loss", "Go on with what is left, if moves have been lost.", is_flag=True)
@acting.reason
@options.store
def repair(**given: Any) -> None:
    """Gets a store going again that has lost files or history. Copy it and its archive first."""
    from fivefold_ops.recovery import repairing

    done = runner.run(repairing.repair(given, given["accept_loss"]))
    advice = "Run `fivefold audit` next." if done.steps else "The store needs no repair."
    output.result(done, *done.steps, advice)


@click.command()
@acting.reason
@options.store
def reseed(**given: Any) -> int:
    """Gives every unfinished game a new seed, after a leak."""
    from fivefold_ops.recovery import reseeding

    async def replace(store: Store) -> reseeding.Reseeded:
        await record.note(store, act_of(given), "reseed")
        with output.bar("Reseeding") as progress:
            return await reseeding.reseed(store, progress)

    done = runner.on_store(given, replace)
    output.result(done, *tell_reseeded(done.reseeded, done.failed))
    return 1 if done.failed else 0


def tell_reseeded(count: int, failed: list[str]) -> Iterator[str]:
    yield f"Gave {counted(count, 'unfinished game')} a new seed."
    for game in failed:
        yield f"Game {game} still has its old seed. See `fivefold audit --game {game}`."


COMMANDS = (rebuild, repair, reseed)
