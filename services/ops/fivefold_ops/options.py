"""Options that several commands share. Each is also a FIVEFOLD_* variable."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import rich_click as click
from platformdirs import user_data_path

from fivefold import ids
from fivefold.runtime import logs
from fivefold_ops import output, values

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]


def variable(name: str) -> str:
    return "FIVEFOLD_" + name.lstrip("-").replace("-", "_").upper()


def option(name: str, help: str, *names: str, **details: Any) -> Callable[[F], F]:
    return click.option(name, *names, help=help, envvar=variable(name), **details)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for one in reversed(options):
            command = one(command)
        return command

    return decorate


class Typed(click.ParamType[Any]):
    """One of the readers in `values`."""

    def __init__(self, name: str, read: Callable[[str], Any]) -> None:
        self.name = name
        self._read = read

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        try:
            return self._read(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


def word(*choices: str) -> Typed:
    def read(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"{text!r} is not one of {', '.join(choices)}")
        return text.strip().lower()

    return Typed("|".join(choices), read)


PATH = Typed("path", lambda text: Path(text).expanduser().absolute())

as_json = option(
    "--json",
    "Print JSON.",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=lambda _context, _option, wanted: output.use_json(wanted),
)

store = together(
    option("--redis-url", "A Redis or Valkey to use, instead of the embedded store."),
    option(
        "--data",
        "The folder of the embedded store and the solver's tables.",
        type=PATH,
        default=lambda: user_data_path("fivefold"),
        show_default="your user data folder",
    ),
    option("--redis-server", "The program that the embedded store runs.", type=PATH),
    option(
        "--wait-replicas",
        "Answer only once this many replicas hold a write.",
        type=click.IntRange(0),
        default=0,
    ),
    as_json,
)

new_store = together(
    option(
        "--partitions",
        "Fixed when a store is created.",
        type=click.IntRange(1, ids.MAX_PARTITIONS),
        show_default="4",
    ),
    option(
        "--time-zone",
        "Where the boards' months begin. Fixed when a store is created.",
        type=Typed("zone", values.time_zone),
        show_default="UTC",
    ),
)

logging = together(
    option("--log-level", "debug logs every command.", type=word(*logs.LEVELS), default="info"),
    option(
        "--log-format", "auto is JSON, but on a terminal.", type=word(*logs.FORMATS), default="auto"
    ),
)
