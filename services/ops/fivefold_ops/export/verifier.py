"""Checks a file of finished games, with no store."""

from collections.abc import Callable, Iterator
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from fivefold.api import events as api
from fivefold.features.findings import KEPT, Faults
from fivefold.features.games.check import Finding, check_finished
from fivefold_ops.export.event_file import Broken, Unknown, read_events

_Lines = list[tuple[int, api.Event]]


class Verified(Struct, omit_defaults=True):
    ok: bool
    games: int
    events: int
    faults: int
    findings: list[Finding]
    unchecked: list[str] = []
    """The games that have an event which this version does not know."""


def verify(file: IO[bytes], checked_one: Callable[[], None] = lambda: None) -> Verified:
    """Games may be interleaved. One that is there twice, alike, counts once."""
    faults, events, broken = Faults(), 0, 0
    unfinished: dict[str, _Lines] = {}
    digests: dict[str, str] = {}
    unchecked: set[str] = set()
    for line, event in read_events(file):
        if isinstance(event, Broken):
            faults.add([Finding(None, None, "event", "an event in JSON", event.found, line)])
            if (broken := broken + 1) == KEPT:
                break
            continue
        if isinstance(event, Unknown) or event.game in unchecked:
            unchecked.add(event.game)
            unfinished.pop(event.game, None)
            continue
        unfinished.setdefault(event.game, []).append((line, event))
        if isinstance(event, api.GameFinished):
            lines = unfinished.pop(event.game)
            faults.add(_check(event.game, lines))
            if event.game not in digests:
                digests[event.game] = event.digest
                events += len(lines)
            elif (first := digests[event.game]) != event.digest:
                expected = f"{first}, as earlier in the file"
                faults.add(
                    [Finding(event.game, event.version, "digest", expected, event.digest, line)]
                )
            checked_one()
    for game, lines in unfinished.items():
        faults.add(_check(game, lines))
        events += len(lines)
    faults.kept.sort(key=lambda finding: finding.line or 0)
    games = len(digests.keys() | unfinished.keys())
    ok = not (faults.count or unchecked)
    return Verified(ok, games, events, faults.count, faults.kept, sorted(unchecked))


def _check(game: str, lines: _Lines) -> Iterator[Finding]:
    for finding in check_finished(game, [event for _, event in lines]):
        place = min(finding.version or 1, len(lines)) - 1
        yield replace(finding, line=lines[place][0])
