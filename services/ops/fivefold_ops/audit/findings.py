"""What a check has found. All findings are counted, and the first of them are kept."""

from collections.abc import Iterable

from msgspec import Struct

from fivefold.features.games.check import Finding
from fivefold_ops.io.output import counted

KEPT = 1000


class Faults(Struct):
    kept: list[Finding] = []
    count: int = 0

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.count += 1
            if len(self.kept) < KEPT:
                self.kept.append(finding)

    def merge(self, other: "Faults") -> None:
        self.add(other.kept)
        self.count += other.count - len(other.kept)


def verdict(kept: list[Finding], count: int) -> list[str]:
    """A line for each finding, and one that sums them up."""
    more = f" The first {len(kept):,} are shown." if count > len(kept) else ""
    summary = f"Found {counted(count, 'fault')}.{more}" if count else "No faults found."
    return [*map(str, kept), summary]
