"""What a receiver's reply means, as the Standard Webhooks specification has it."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx

from fivefold.features.deliveries.outcomes import DELIVERED, Outcome

_OVERLOADED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)
_THROTTLE_SECONDS = 1
_LONGEST_HOLD_SECONDS = 24 * 3600


def outcome_of(reply: httpx.Response, now: datetime) -> Outcome:
    if reply.is_success:
        return DELIVERED
    answered = f"It answered {reply.status_code}"
    if reply.status_code == HTTPStatus.GONE:
        return Outcome("gone", f"{answered}, so it is disabled.")
    if reply.is_redirect:
        return Outcome("failed", f"{answered}, and redirects are not followed.")
    least = _THROTTLE_SECONDS if reply.status_code in _OVERLOADED else 0
    asked = _seconds_in(reply.headers.get("retry-after", ""), now)
    hold = max(least, min(asked, _LONGEST_HOLD_SECONDS))
    return Outcome("failed", f"{answered}.", hold_ms=round(hold * 1000))


def _seconds_in(retry_after: str, now: datetime) -> float:
    """`Retry-After` has a number of seconds or a date. Anything else counts as 0."""
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        return (date.replace(tzinfo=date.tzinfo or UTC) - now).total_seconds()
    return 0
