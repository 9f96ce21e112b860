"""`fivefold simulate`."""

import asyncio
from typing import Any

import rich_click as click

from fivefold.api.bodies import as_id
from fivefold_ops.io import output
from fivefold_ops.settings import options
from fivefold_ops.settings.options import Typed, option


@click.command()
@option("--url", "A gateway.", default="http://127.0.0.1:8000", show_default=True)
@option("--games", "How many to play.", type=click.IntRange(1), default=100, show_default=True)
@option("--ranked", "Play for the boards, not for practice.", is_flag=True)
@option("--players", "Guests playing at once.", type=click.IntRange(1, 1000), default=20)
@option("--rules", "One rule set, instead of all in turn.", type=Typed("rules", as_id))
@options.as_json
def simulate(**given: Any) -> int:
    """Plays real solo games and duels through a gateway, and checks their dice."""
    from fivefold.client import UnfairGame
    from fivefold_ops.cli.simulation import play_games

    try:
        with output.progress() as progress:
            bar = progress.add_task("Playing", total=given["games"])
            report = asyncio.run(play_games(**given, finished=lambda: progress.advance(bar)))
    except UnfairGame as unfair:
        output.result({"findings": unfair.findings}, *map(str, unfair.findings))
        return 1
    kind = "ranked game" if report.ranked else "practice game"
    output.result(
        report,
        f"Played {output.counted(report.games, kind)}:"
        f" {report.commands} commands in {report.seconds:.1f} s. All dice check out.",
    )
    return 0
