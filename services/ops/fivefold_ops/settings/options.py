"""Options that several commands share. Each is also a FIVEFOLD_* variable."""

from collections.abc import Callable
from typing import Any, TypeVar

import rich_click as click
from click.core import ParameterSource
from platformdirs import user_data_path

from fivefold import ids
from fivefold.runtime import logs
from fivefold.store.archive import archive_url
from fivefold.store.server import DURABILITIES
from fivefold_ops.io import output
from fivefold_ops.settings import parsers, typed_time

F = TypeVar("F", bound=Callable[..., Any])


def variable(name: str) -> str:
    return "FIVEFOLD_" + name.lstrip("-").replace("-", "_").upper()


class _Setting(click.RichOption):
    def resolve_envvar_value(self, ctx: Any) -> str | None:
        # A file of variables may have CRLF or stray spaces. A blank one is not set, and not "off".
        return (super().resolve_envvar_value(ctx) or "").strip() or None

    def get_error_hint(self, ctx: Any) -> str:
        if ctx and ctx.get_parameter_source(self.name) == ParameterSource.ENVIRONMENT:
            return str(self.envvar)
        return super().get_error_hint(ctx)


def option(name: str, help: str, *names: str, **details: Any) -> Callable[[F], F]:
    details.setdefault("show_default", True)
    details.setdefault("envvar", variable(name))
    return click.option(name, *names, cls=_Setting, help=help, **details)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for one in reversed(options):
            command = one(command)
        return command

    return decorate


class Typed(click.ParamType[Any]):
    """An option's type that reads its text with a function, such as one from `parsers`."""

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


PATH = Typed("path", parsers.path)
TIME = Typed("time", typed_time.read)
SWITCH = Typed("on|off", parsers.switch)

as_json = option(
    "--json",
    "Print JSON.",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=lambda _context, _option, wanted: output.use_json(wanted),
)

embedded = together(
    option(
        "--data",
        "The folder of the embedded store and the solver's tables.",
        type=PATH,
        default=lambda: user_data_path("fivefold"),
        show_default="your user data folder",
    ),
    option(
        "--redis-server",
        "The program that the embedded store runs.",
        type=Typed("program", parsers.program),
    ),
)

store = together(
    option("--redis-url", "A Redis or Valkey to use, instead of the embedded store."),
    embedded,
    option(
        "--archive-url",
        "Where ended games go: sqlite:PATH, postgresql://… or off.",
        type=Typed("url", archive_url),
        show_default="SQLite for the embedded store, else off",
    ),
    option(
        "--wait-replicas",
        "Answer only once this many replicas hold a write.",
        type=Typed("auto|N", parsers.replicas),
        show_default="auto: as many as there are",
    ),
    option(
        "--durability",
        "What must keep an acknowledged move: full for the disk, replicas, or none for a trial.",
        type=word(*DURABILITIES),
        default="full",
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
        type=Typed("zone", parsers.time_zone),
        show_default="UTC",
    ),
)

logging = together(
    option("--log-level", "debug logs every command.", type=word(*logs.LEVELS), default="info"),
    option(
        "--log-format",
        "auto is console on a terminal, else json.",
        type=word(*logs.FORMATS),
        default="auto",
    ),
)
plugins = option(
    "--plugins", "Modules with boards of your own.", type=Typed("list", parsers.modules)
)
