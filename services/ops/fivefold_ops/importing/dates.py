"""Reads the dates in a file. It never guesses between two readings."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

ORDERS = ("dmy", "mdy")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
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

    def read(self, text: str) -> int:
        """Returns a time that has passed. Its `ValueError` says what is wrong with the text."""
        moment = self._moment(" ".join(text.upper().split()))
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
        if not (clock := _CLOCK.search(text)):
            return datetime.combine(_day(text, self._order), time(), self._site_zone)
        day = _day(f"{text[: clock.start()]} {text[clock.end() :]}", self._order)
        try:
            return datetime.combine(day, _time(clock), _zone(clock) or self._clock_zone)
        except ValueError:
            raise ValueError(_NO_DATE) from None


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
def _day(typed: str, order: str | None) -> date:
    # Bulgarian spreadsheets end a date with the abbreviation of "year".
    text = typed.strip(" ,.").removesuffix("Г").strip()
    if numbers := _NUMBERS.fullmatch(text):
        return _numbered(numbers, order)
    with suppress(ValueError, ArithmeticError):
        if re.fullmatch(r"\d{8}", text):
            return date.fromisoformat(text)
        # With two defaults, a part that the text lacks shows as a difference.
        defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
        one, other = (
            parser.parse(text, default=one, dayfirst=True, ignoretz=True) for one in defaults
        )
        if one == other and one.time() == time() and one.strftime("%b").upper() in text:
            return one.date()
    raise ValueError(_NO_DATE)


def _numbered(numbers: re.Match[str], order: str | None) -> date:
    first, separator, second, third = numbers.groups()
    forms = {"ymd": (first, second, third), "dmy": (third, second, first)}
    forms["mdy"] = (third, first, second)
    if len(first) > 2:
        orders = ["ymd"]
    else:
        orders = [order] if order else [*ORDERS, *["ymd"] * (separator == "-")]
    readings = set()
    for year, month, day in map(forms.__getitem__, orders):
        with suppress(ValueError):
            form = "%y %m %d" if len(year) == 2 else "%Y %m %d"
            readings.add(datetime.strptime(f"{year} {month} {day}", form).date())  # noqa: DTZ007
    if len(readings) > 1:
        either = " or ".join(f"{one.day} {one:%B %Y}" for one in sorted(readings))
        raise ValueError(f"could be {either}; give --date-order dmy or mdy")
    if not readings:
        raise ValueError(f"is no date with --date-order {order}" if order in orders else _NO_DATE)
    return readings.pop()
