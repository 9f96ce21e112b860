"""Reads a CSV file as spreadsheets and databases save it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from fivefold_ops.errors import CannotRun

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50
# How databases write an empty cell. The last two are MySQL's empty dates.
_NULLS = ("NULL", "\\N", "0000-00-00", "0000-00-00 00:00:00")
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


class Columns(NamedTuple):
    needed: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, str] = {}

    def named(self, heading: str) -> str | None:
        """The column that a heading means, whatever its case, spaces and dashes."""
        own = {name: name for name in (*self.needed, *self.optional)}
        known = {_letters(name): column for name, column in (own | {**self.aliases}).items()}
        return known.get(_letters(heading))


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By column, without stray spaces. A column that the file lacks is empty."""
    flaw: str
    """What is wrong with the row as a whole."""


class Sheet:
    """Each iteration reads the rows from the top again."""

    def __init__(self, file: IO[bytes], name: str, encoding: str, columns: Columns) -> None:
        self._name, self._columns = name, columns
        start = file.read(3)
        # A BOM says what the encoding is, whatever was given.
        encoding = next((_BOMS[bom] for bom in _BOMS if start.startswith(bom)), encoding)
        self._text = io.TextIOWrapper(file, encoding, newline="")
        top = list(islice(self._lines(), _LINES_ABOVE_HEADER))
        self._above, self._delimiter, self._header = self._find_header(top)
        named = list(map(columns.named, self._header))
        if twice := next((one for one in named if one and named.count(one) > 1), None):
            raise CannotRun(f"{name}, line {self._above}: two columns are `{twice}`. Keep one.")
        self._places = {column: place for place, column in enumerate(named) if column}
        self.ignored = [one for one in self._header if one and not columns.named(one)]
        """The headings that mean nothing here."""
        self.absent = [column for column in columns.optional if column not in named]

    def __iter__(self) -> Iterator[Row]:
        lines = islice(self._lines(), self._above, None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        line, width = self._above + 1, len(self._header)
        blank = dict.fromkeys([*self._columns.needed, *self._columns.optional], "")
        try:
            for raw in reader:
                if (cells := _trimmed(raw)) and not self._repeats_header(cells, line):
                    flaw = _too_wide(len(cells), width)
                    cells += [""] * (width - len(cells))
                    found = blank | {name: cells[place] for name, place in self._places.items()}
                    found |= {one: "" for one in self._columns.optional if found[one] in _NULLS}
                    yield Row(line, found, flaw)
                line = self._above + reader.line_num + 1
        except csv.Error as error:
            raise CannotRun(
                f"{self._name}, line {line}: this is no CSV ({error}). Check its quotation marks."
            ) from None

    def _repeats_header(self, cells: list[str], line: int) -> bool:
        """Files that were joined together do. Under another header, rows would be misread."""
        if cells == self._header:
            return len(cells) > 1
        if not {*map(str.lower, cells)}.issuperset(self._columns.needed):
            return False
        named = list(map(self._columns.named, cells))
        if len({*named} - {None}) == 1:
            return False
        if named != list(map(self._columns.named, self._header)):
            raise CannotRun(
                f"{self._name}, line {line}: this header differs from that on line {self._above}."
                " Give the file only one."
            )
        return True

    def _lines(self) -> Iterator[str]:
        lines, encoding = 0, self._text.encoding
        self._text.seek(0)
        try:
            for line in self._text:
                lines += 1
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                lines += error.object[: error.start].count(b"\n")
            raise CannotRun(
                f"{self._name}, line {lines + 1}: this is not {encoding} text. Save it as CSV in"
                " UTF-8, or name its encoding with --encoding, such as cp1252 or cp1251."
            ) from None

    def _find_header(self, top: list[str]) -> tuple[int, str, list[str]]:
        """Finds the first line with the needed columns, and the delimiter that shows most."""
        needed = missing = self._columns.needed
        for number, line in enumerate(top, 1):
            splits = {delimiter: _split(line, delimiter) for delimiter in _DELIMITERS}
            named = {one: {*map(self._columns.named, splits[one])} - {None} for one in splits}
            best = max(splits, key=lambda one: (len(named[one]), len(splits[one]), one in line))
            if len(named[best]) == 1 and self._is_title(splits[best]):
                continue
            missing = min(missing, [one for one in needed if one not in named[best]], key=len)
            if not missing:
                return number, best, splits[best]
        raise CannotRun(
            f"{self._name} has no header row with {', '.join(f'`{one}`' for one in missing)}. Add"
            " that. If it is there, save it as CSV in UTF-8, or name its encoding with --encoding."
        )

    def _is_title(self, cells: list[str]) -> bool:
        """Whether they are a label and its value, such as "Name:" and the old site's."""
        return len(cells) > 1 and cells[0].endswith(":") and bool(self._columns.named(cells[0]))


def _too_wide(cells: int, width: int) -> str:
    if cells <= width:
        return ""
    return f"The row has {cells} cells, and the header {width}. Quote a cell with a delimiter."


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
    return []


def _trimmed(raw: list[str]) -> list[str]:
    """Drops stray spaces, and the empty cells at the end."""
    cells = [cell.strip() for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
