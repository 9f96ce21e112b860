"""A time on the command line, in any spelling that can mean only one."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from fivefold import times


def read(text: str) -> int:
    """One without an offset is in UTC. Its `ValueError` says what to write."""
    try:
        return times.from_typed(text)
    except ValueError:
        with suppress(ValueError, ArithmeticError):
            [only] = _readings(text)
            return times.from_typed(only.isoformat())
        raise


def _readings(text: str) -> set[datetime]:
    """There are several if a part of the date is missing, or day and month could be swapped."""
    from dateutil import parser

    # dateutil would take UTC+2 as POSIX does, for two hours behind.
    text = re.sub(r"(UTC|GMT)\s*(?=[+-])", "", text.strip().upper())
    orders = (False,) if re.match(r"\d{4}\D", text) else (False, True)
    return {
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_zone)
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
        for dayfirst in orders
    }


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name and offset is None:
        raise ValueError("a name such as CST may be any of several zones")
    return timezone(timedelta(seconds=offset)) if offset else UTC
