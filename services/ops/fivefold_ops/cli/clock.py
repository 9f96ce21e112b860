"""`fivefold clock` and `fivefold month`, which mend what a wrong clock has done."""

import re
from typing import Any

import rich_click as click

from fivefold import times
from fivefold.features.moderation import months, record
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.io import output
from fivefold_ops.settings import acting, options


@click.group()
def clock() -> None:
    """Looks after the store's clock."""


@clock.command()
@acting.reason
@options.store
def accept(**given: Any) -> None:
    """Believes a step of the store's clock now, and not after an hour."""
    act = acting.act_of(given)

    async def believe(store: Store) -> tuple[bool, str]:
        if is_in_doubt := bool(store.clock.step):
            await record.note(store, act, "accept_clock")
            await store.clock.accept()
        return is_in_doubt, times.to_text(store.clock.now())

    accepted, now = runner.on_store(given, believe)
    told = "The step is accepted." if accepted else "The clock is not in doubt."
    output.result({"accepted": accepted, "now": now}, f"{told} It is {now}.")


@click.group()
def month() -> None:
    """Looks after closed months."""


@month.command()
@click.argument("period")
@acting.required_reason
@options.store
def reopen(period: str, **given: Any) -> None:
    """Takes back the close of a month such as 2027-01. It closes again when it is over."""
    if not (typed := re.fullmatch(r"(\d{4})[-/.](0?[1-9]|1[0-2])", period.strip(), re.ASCII)):
        raise click.BadParameter("write a month such as 2027-01", param_hint="PERIOD")
    period, act = f"{typed[1]}-{typed[2]:0>2}", acting.act_of(given)
    runner.on_store(given, lambda store: months.reopen(store, act, period))
    output.result({"period": period}, f"{period} is open. It closes again when it is over.")


COMMANDS = (clock, month)
