"""When a step of the store's clock is believed.

Until then the domain's time goes on at the pace of a stopwatch, from where it was. So no event,
turn or month gets a time that is in doubt.
"""

from msgspec import Struct
from msgspec.structs import replace

SMALL_STEP_MS = 60_000
"""A step of up to this is believed at once."""
DOUBT_MS = 3600_000
STORED_EVERY_MS = SMALL_STEP_MS // 3


class Doubt(Struct, array_like=True, frozen=True):
    """What is known of the store's clock. This is a storage contract."""

    seen: int
    """Its latest reading."""
    step: int = 0
    """How far it is ahead of the domain's time, or 0 if it is believed."""
    since: int = 0
    """Its reading after the latest step or stop."""
    stopped_at: int = 0
    """For an hour after a stop, the domain's time before that."""


def after_reading(known: Doubt, now: int, jump: int) -> Doubt:
    """`jump` is how far the clock is from where the reader's own stopwatch has expected it."""
    gap = now - known.seen
    # Without a gap, the jump is known already, or it was the reader's stopwatch that stood still.
    if abs(jump) > SMALL_STEP_MS and abs(gap) > SMALL_STEP_MS // 2:
        return _after_step(known, now, jump)
    if abs(gap) > SMALL_STEP_MS:
        return _after_stop(known, now)
    if now - known.since >= DOUBT_MS:
        return Doubt(max(now, known.seen))
    return replace(known, seen=max(now, known.seen))


def _after_step(known: Doubt, now: int, jump: int) -> Doubt:
    step = known.step + jump
    is_back = abs(step) <= SMALL_STEP_MS
    # Nobody knows how long a stop was, so a clock that was wrong at the start cannot come back to
    # the very time.
    if known.stopped_at and (known.step < 0 or (not known.step and jump < 0)):
        is_back = now >= known.stopped_at
    return Doubt(now) if is_back else Doubt(now, step, now, known.stopped_at)


def _after_stop(known: Doubt, now: int) -> Doubt:
    """A stop may have had any length, so only a clock that is behind, or was ahead, is doubted."""
    stopped_at = known.seen - known.step
    if known.step > 0 and known.seen < now < known.since + DOUBT_MS:
        return replace(known, seen=now)
    is_behind = now < stopped_at - SMALL_STEP_MS
    return Doubt(now, now - stopped_at - STORED_EVERY_MS if is_behind else 0, now, stopped_at)


def newest(own: Doubt | None, stored_before: Doubt | None, stored: Doubt | None) -> Doubt | None:
    """A process keeps what it has found out itself, until the store has other news."""
    if own and stored_before and stored and _agree(stored_before, stored):
        return replace(own, seen=max(own.seen, stored.seen)) if _agree(own, stored) else own
    return stored or own


def is_worth_storing(known: Doubt, stored: Doubt) -> bool:
    return known.seen - stored.seen >= STORED_EVERY_MS or not _agree(known, stored)


def _agree(one: Doubt, other: Doubt) -> bool:
    return replace(one, seen=other.seen) == other
