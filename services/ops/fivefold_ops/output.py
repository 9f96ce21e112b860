"""Results go to standard output, as text or as JSON. Progress and errors go to standard error."""

import sys

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

# No markup or emoji codes: players' names are text.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_aside = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_json = False


def use_json(wanted: bool) -> None:
    global _json
    _json = wanted


def wants_json() -> bool:
    return _json or "--json" in sys.argv


def result(value: object, *readable: object) -> None:
    """Prints `value` with `--json`, and otherwise each of `readable`: text or a rich table."""
    if wants_json():
        print(msgspec.json.encode(value).decode(), flush=True)
    else:
        for part in readable:
            console.print(part)


def error(reason: str) -> None:
    if wants_json():
        result({"error": reason})
    _aside.print(f"Error: {reason}")


def progress() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=_aside, disable=wants_json())
