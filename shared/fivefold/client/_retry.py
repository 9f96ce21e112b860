"""Which failures are worth another try, and how long to wait for it."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from fivefold.api.problems import Refusal

T = TypeVar("T")

_PASSING = ("unavailable", "outcome_unknown", "rate_limited")


class WrongServer(ConnectionError):
    """Something else answers at the URL, and Fivefold never has. It is not tried again."""


def is_passing(error: Exception) -> bool:
    if isinstance(error, Refusal):
        return error.code in _PASSING
    return isinstance(error, OSError) and not isinstance(error, WrongServer)


def pause_after(error: Exception | None, failures: int) -> float:
    # Jitter keeps a crowd of clients from coming back in step.
    backoff = min(0.05 * 2.0 ** min(failures, 6), 2) * random.uniform(0.5, 1)
    if isinstance(error, Refusal) and error.code == "rate_limited":
        return backoff + (error.retry_after or 0)
    return backoff


async def persist(attempt: Callable[[], Awaitable[T]], patience: float) -> T:
    give_up, failures = time.monotonic() + patience, 0
    unknown: Exception | None = None
    while True:
        try:
            return await attempt()
        except (Refusal, OSError) as error:
            if not is_passing(error):
                raise
            if not isinstance(error, Refusal) or error.code == "outcome_unknown":
                unknown = error
            pause = pause_after(error, failures)
            if time.monotonic() + pause > give_up:
                # "Not taken" would be untrue if an earlier try may have been.
                raise (unknown or error) from None
        failures += 1
        await asyncio.sleep(pause)
