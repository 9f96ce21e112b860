"""Results go to standard output, as text or as JSON. Progress and errors go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import msgspec
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

Advance = Callable[[int, int], None]
"""Called with how much is done, and how much there is."""

_JOINERS = "\u200c\u200d"

# No markup or emoji codes: players' names are text. A pipe has no width to squeeze tables into.
console = Console(
    markup=False,
    emoji=False,
    highlight=False,
    soft_wrap=True,
    width=None if sys.stdout.isatty() else 200,
)
_aside = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_json = False


def use_json(wanted: bool) -> None:
    global _json
    _json = wanted


def wants_json() -> bool:
    return _json or "--json" in sys.argv


def result(value: object, *readable: object) -> None:
    """Prints `value` with `--json`, and otherwise each of `readable`: a line or a `table`."""
    if wants_json():
        sys.stdout.flush()
        sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
        sys.stdout.buffer.flush()
    else:
        for part in readable:
            console.print(printable(part) if isinstance(part, str) else part)


def error(reason: str) -> None:
    lines = "\n".join(map(printable, reason.split("\n")))
    if wants_json():
        result({"error": lines})
    _aside.print(f"Error: {lines}")


def warning(text: str) -> None:
    _aside.print(f"Warning: {printable(text)}")


def printable(text: str) -> str:
    """Makes text safe to print, so that it cannot steer the terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(
        one if one.isprintable() or one in _JOINERS else one.encode("unicode_escape").decode()
        for one in text
    )


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """None shows as a dash, and a column of numbers is set to the right."""
    made, cells = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False), list(map(list, rows))
    for column, heading in enumerate(headings):
        numbers = all(isinstance(row[column], int | float | None) for row in cells)
        title = Text(printable(heading))
        made.add_column(title, justify="right" if numbers else "left", overflow="fold")
    for row in cells:
        made.add_row(*(Text("-" if cell is None else printable(str(cell))) for cell in row))
    return made


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"


def progress() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=_aside, disable=wants_json() or not _aside.is_terminal)


@contextmanager
def bar(title: str) -> Iterator[Advance]:
    """One progress bar, on a terminal only, which is gone when the work is done."""
    shown = _aside.is_terminal and not wants_json()
    with Progress(console=_aside, transient=True, disable=not shown, redirect_stdout=False) as bars:
        task = bars.add_task(title, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
