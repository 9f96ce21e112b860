"""Reads the dates in a file. It never guesses between two readings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

ORDERS = ("dmy", "mdy", "ymd")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FURTHEST_AHEAD = timezone(timedelta(hours=14))
# Not twelve digits, which may as well be a date with its hour and minute.
_UNIX = re.compile(r"(\d{9,10})|(\d{13})")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_CLOCK = re.compile(
    r"(?:T|\b)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[AP])\.?M\.?)? ?(?P<utc>Z|UTC|GMT)?"
    r" ?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?(?!\d)"
)
_NUMBERS = re.compile(r"(\d{1,4}) ?([-/.]) ?(\d\d?) ?\2 ?(\d{1,4})")
_NO_DATE = "is no date; write one such as 2024-12-31 or 2024-12-31 18:30"


class Dates:
    """A time with no offset is in `clock_zone`. A bare date is a day in `site_zone`."""

    def __init__(self, order: str | None, site_zone: str, clock_zone: str | None, now: int) -> None:
        self._order = order
        self._site_zone = ZoneInfo(site_zone)
        self._clock_zone = ZoneInfo(clock_zone or site_zone)
        self._now = now
        self._today = datetime.fromtimestamp(now / 1000, _FURTHEST_AHEAD).date()
        """Only a later day is in the future in whatever zone it is meant."""
        self._fitting: dict[str, set[str]] = {}
        """For each separator, the orders in which all the file's dates with it have passed."""

    def learn_order(self, texts: Iterable[str]) -> None:
        """Looks at all the file's dates before any is read, since one may settle the others."""
        for text in () if self._order else texts:
            numbers = _NUMBERS.fullmatch(_day_in(_tidied(text)))
            if numbers and len(numbers[1]) <= 2:
                readings = _readings(numbers[0])
                if passed := {order for order, day in readings.items() if day <= self._today}:
                    self._fitting[numbers[2]] = self._fitting.get(numbers[2], passed) & passed

    def read(self, text: str) -> int:
        """Returns a time that has passed. Its `ValueError` says what is wrong with the text."""
        moment = self._moment(_tidied(text))
        if (at := (moment - _EPOCH) // timedelta(milliseconds=1)) > self._now:
            raise ValueError("is in the future")
        if at <= 0:
            raise ValueError("is not after 1 January 1970")
        return at

    def _moment(self, text: str) -> datetime:
        if unix := _UNIX.fullmatch(text):
            return _EPOCH + timedelta(milliseconds=int(text) * (1000 if unix[1] else 1))
        if _SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86400)
            zone = self._clock_zone if seconds % 86400 else self._site_zone
            return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=zone)
        day = self._day(_day_in(text))
        if not (clock := _CLOCK.search(text)):
            return datetime.combine(day, time(), self._site_zone)
        try:
            return datetime.combine(day, _time(clock), _zone(clock) or self._clock_zone)
        except ValueError:
            raise ValueError(_NO_DATE) from None

    def _day(self, text: str) -> date:
        if not (numbers := _NUMBERS.fullmatch(text)):
            return _spelled(text, year_first=self._order == "ymd")
        if not (readings := _readings(text)):
            raise ValueError(_NO_DATE)
        # A year of four digits at the start leaves no doubt.
        if self._order and len(numbers[1]) <= 2:
            if self._order not in readings:
                raise ValueError(f"is no date with --date-order {self._order}")
            return readings[self._order]
        orders = (readings.keys() & self._fitting.get(numbers[2], ())) or readings.keys()
        first, *others = days = sorted({readings[order] for order in orders})
        if others and first <= self._today:
            either = " or ".join(f"{one.day} {one:%B %Y}" for one in days)
            raise ValueError(f"could be {either}; give --date-order {' or '.join(sorted(orders))}")
        return first


def _tidied(text: str) -> str:
    return " ".join(text.upper().split())


def _day_in(text: str) -> str:
    # Bulgarian spreadsheets end a date with the abbreviation of "year".
    return _CLOCK.sub(" ", text, count=1).strip(" ,.").removesuffix("Г").strip()


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "P")
    microseconds = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microseconds)


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if not clock["sign"]:
        return UTC if clock["utc"] else None
    offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return timezone(-offset if clock["sign"] == "-" else offset)


@lru_cache(maxsize=20_000)
def _spelled(text: str, *, year_first: bool) -> date:
    with suppress(ValueError, ArithmeticError):
        if re.fullmatch(r"\d{8}", text):
            return date.fromisoformat(text)
        # With two defaults, a part that the text lacks shows as a difference.
        defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
        one, other = (
            parser.parse(text, default=one, dayfirst=True, yearfirst=year_first, ignoretz=True)
            for one in defaults
        )
        if one == other and one.time() == time() and one.strftime("%b").upper() in text:
            return one.date()
    raise ValueError(_NO_DATE)


@lru_cache(maxsize=20_000)
def _readings(numbers: str) -> dict[str, date]:
    """The day that three numbers give in each order in which they give one."""
    found = {}
    for order in ORDERS:
        parts = dict(zip(order, re.findall(r"\d+", numbers), strict=True))
        form = "%y %m %d" if len(parts["y"]) == 2 else "%Y %m %d"
        with suppress(ValueError):
            found[order] = datetime.strptime("{y} {m} {d}".format_map(parts), form).date()  # noqa: DTZ007
    return found
