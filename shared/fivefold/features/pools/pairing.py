"""Who plays whom: the nearest ratings first, within a reach that grows with waiting."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping

from fivefold.features.pools.state import Search
from fivefold.features.pools.walkouts import Hindrances

FIRST_REACH = 100
REACH_PER_SECOND = 50
ANYBODY_AFTER_MS = 8000

MayPlay = Callable[[str, str], bool]


def reach(search: Search, now: int) -> float:
    waited = now - search.since
    if waited >= ANYBODY_AFTER_MS:
        return math.inf
    return FIRST_REACH + REACH_PER_SECOND * max(0, waited) / 1000


def pairs(waiting: Iterable[Search], may_play: MayPlay, now: int) -> list[tuple[Search, Search]]:
    """Pairs one pool's searches. No two who are left over are within the reach of either."""
    left = sorted(waiting, key=lambda one: (one.rating, one.since, one.player))
    found: list[tuple[Search, Search]] = []
    while nearest := sorted(_nearest_above(left, may_play, now)):
        taken: set[int] = set()
        for _, lower, upper in nearest:
            if taken.isdisjoint((lower, upper)):
                taken |= {lower, upper}
                found.append((left[lower], left[upper]))
        left = [one for place, one in enumerate(left) if place not in taken]
    return found


def unhindered_pairs(
    waiting: Iterable[Search], hindrances: Mapping[str, Hindrances], may_play: MayPlay, now: int
) -> list[tuple[Search, Search]]:
    """Passes over those who are held. A walk-out's players meet again only for want of others."""
    free = [search for search in waiting if not hindrances[search.player].is_held]

    def may_meet(one: str, other: str) -> bool:
        if hindrances[one].avoided != other and hindrances[other].avoided != one:
            return may_play(one, other)
        thirds = (search.player for search in free if search.player not in (one, other))
        has_choice = any(may_play(one, third) or may_play(other, third) for third in thirds)
        return may_play(one, other) and not has_choice

    return pairs(free, may_meet, now)


def _nearest_above(
    ranked: list[Search], may_play: MayPlay, now: int
) -> Iterator[tuple[float, int, int]]:
    """For each, the gap to the next whom they could play, and the places of the two."""
    for lower, one in enumerate(ranked):
        for upper in range(lower + 1, len(ranked)):
            other = ranked[upper]
            gap = other.rating - one.rating
            if gap <= max(reach(one, now), reach(other, now)) and may_play(
                one.player, other.player
            ):
                yield gap, lower, upper
                break
