"""Times are whole milliseconds since 1970 inside, and RFC 3339 in UTC outside."""

import unicodedata
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

ALL_TIME = "all-time"
CURRENT = "current"
RUNNING = {"today": "day", "this-week": "week", CURRENT: "month"}
"""The names of the periods that are running, with their kinds."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FRACTIONS = [f".{milliseconds:03}Z" for milliseconds in range(1000)]


@lru_cache(maxsize=4096)
def _second(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=None).isoformat()


def to_text(at: int) -> str:
    """Always with three decimals: digests depend on this exact form."""
    return _second(at // 1000) + _FRACTIONS[at % 1000]


def from_text(text: str) -> int:
    """Reads an ISO 8601 date or time. One without an offset is in UTC."""
    moment = datetime.fromisoformat(text.strip().upper())
    return _milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def from_typed(text: str) -> int:
    """Reads a time that a person has typed. Its `ValueError` says what to write."""
    try:
        at = from_text(unicodedata.normalize("NFKC", text).upper().replace(" UTC", "Z"))
        to_text(at)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is no time; write one such as 2026-12-24 or 2026-12-24T18:30:00+02:00"
        ) from None
    return at


def month_of(at: int, time_zone: str) -> str:
    local = datetime.fromtimestamp(at // 1000, ZoneInfo(time_zone))
    return f"{local.year:04}-{local.month:02}"


def period_of(kind: str, at: int, time_zone: str) -> str:
    """Names a time's `day`, `week`, `month` or `all-time` period. Weeks are those of ISO 8601."""
    if kind in ("month", ALL_TIME):
        return month_of(at, time_zone) if kind == "month" else ALL_TIME
    day = datetime.fromtimestamp(at // 1000, ZoneInfo(time_zone)).date()
    return day.isoformat() if kind == "day" else "{:04}-W{:02}".format(*day.isocalendar())


def kind_of(period: str) -> str:
    """Returns the kind of a period, or of a name for the running one."""
    if period in RUNNING or period == ALL_TIME:
        return RUNNING.get(period, ALL_TIME)
    return "week" if "W" in period else "day" if period.count("-") == 2 else "month"


def period_end(period: str, time_zone: str) -> int | None:
    """Raises `ValueError` if there is no such day or week."""
    if (kind := kind_of(period)) in ("month", ALL_TIME):
        return month_end(period, time_zone) if kind == "month" else None
    following = datetime.fromisoformat(period) + timedelta(days=1 if kind == "day" else 7)
    return _milliseconds(following.replace(tzinfo=ZoneInfo(time_zone)))


def month_end(month: str, time_zone: str) -> int:
    """The first moment that is no longer in the month."""
    year, number = map(int, month.split("-"))
    first = datetime(year + number // 12, number % 12 + 1, 1, tzinfo=ZoneInfo(time_zone))
    return _milliseconds(first)


def month_span(month: str, time_zone: str) -> tuple[int, int]:
    year, number = map(int, month.split("-"))
    first = datetime(year, number, 1, tzinfo=ZoneInfo(time_zone))
    return _milliseconds(first), month_end(month, time_zone)


def _milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)
