"""Puts what an audit has found into words."""

from fivefold.features.games.check import Finding
from fivefold_ops.io.output import counted


def verdict(kept: list[Finding], count: int) -> list[str]:
    """A line for each finding, and one that sums them up."""
    more = f" The first {len(kept):,} are shown." if count > len(kept) else ""
    summary = f"Found {counted(count, 'fault')}.{more}" if count else "No faults found."
    return [*map(str, kept), summary]
