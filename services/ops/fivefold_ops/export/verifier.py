"""Checks a file of finished games, with no store."""

from collections.abc import Callable, Iterator, Mapping
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from fivefold.api import events as api
from fivefold.features.findings import KEPT, Faults
from fivefold.features.games.check import Finding, check_finished
from fivefold.features.games.publish import digest_of
from fivefold.rules import RULES, RuleSet
from fivefold_ops.export.event_file import Broken, Unknown, read_events

_Lines = list[tuple[int, api.Event]]


class Verified(Struct, omit_defaults=True):
    ok: bool
    games: int
    events: int
    faults: int
    findings: list[Finding]
    unchecked: list[str] = []
    """The games that have an event which this version does not know, or an unknown set."""
    undescribed: list[str] = []
    """The rule sets that games are under, but that nothing describes."""


def verify(
    file: IO[bytes],
    checked_one: Callable[[], None] = lambda: None,
    given: Mapping[str, RuleSet] = RULES,
) -> Verified:
    """Games may be interleaved. One that is there twice, alike, counts once."""
    faults, events, broken = Faults(), 0, 0
    unfinished: dict[str, _Lines] = {}
    digests: dict[str, str] = {}
    unchecked: set[str] = set()
    known, put_off = dict(given), list[_Lines]()
    for line, event in read_events(file):
        if isinstance(event, Broken):
            faults.add([Finding(None, None, "event", "an event in JSON", event.found, line)])
            if (broken := broken + 1) == KEPT:
                break
            continue
        if isinstance(event, RuleSet):
            if not known.setdefault(event.id, event).scores_like(event):
                expected = f"one description of {event.id}"
                faults.add([Finding(None, None, "rules", expected, "one that differs", line)])
            continue
        if isinstance(event, Unknown) or event.game in unchecked:
            unchecked.add(event.game)
            unfinished.pop(event.game, None)
            continue
        unfinished.setdefault(event.game, []).append((line, event))
        if isinstance(event, api.GameFinished):
            lines = unfinished.pop(event.game)
            if event.rules in known or not _is_intact(lines):
                faults.add(_check(event.game, lines, known))
            else:
                put_off.append(lines)
            if event.game not in digests:
                digests[event.game] = event.digest
                events += len(lines)
            elif (first := digests[event.game]) != event.digest:
                expected = f"{first}, as earlier in the file"
                faults.add(
                    [Finding(event.game, event.version, "digest", expected, event.digest, line)]
                )
            checked_one()
    undescribed = set()
    for lines in put_off:
        end = lines[-1][1]
        assert isinstance(end, api.GameFinished)
        if end.rules in known:
            faults.add(_check(end.game, lines, known))
        else:
            undescribed.add(end.rules)
            unchecked.add(end.game)
    for game, lines in unfinished.items():
        if game in digests or not _never_began(lines):
            faults.add(_check(game, lines, known))
        events += len(lines)
    faults.kept.sort(key=lambda finding: finding.line or 0)
    games = len(digests.keys() | unfinished.keys())
    ok = not (faults.count or unchecked)
    return Verified(
        ok, games, events, faults.count, faults.kept, sorted(unchecked), sorted(undescribed)
    )


def _never_began(lines: _Lines) -> bool:
    """Whether these are all the events of an offer that came to nothing, which has no dice."""
    if any(event.version != version for version, (_, event) in enumerate(lines, 1)):
        return False
    match [event for _, event in lines]:
        case [
            api.ChallengeSent() | api.PlayersPaired(),
            *answers,
            api.ChallengeDeclined() | api.ChallengeExpired(),
        ]:
            return all(isinstance(it, api.ChallengeAccepted | api.PlayerRemoved) for it in answers)
    return False


def _is_intact(lines: _Lines) -> bool:
    """Whether a game is as it ended, which can be told without its rule set."""
    *before, end = (event for _, event in lines)
    if not (before and isinstance(before[0], api.Opening) and isinstance(end, api.GameFinished)):
        return False
    return before[0].rules == end.rules and digest_of(before).hex() == end.digest


def _check(game: str, lines: _Lines, known: Mapping[str, RuleSet]) -> Iterator[Finding]:
    for finding in check_finished(game, [event for _, event in lines], known):
        place = min(finding.version or 1, len(lines)) - 1
        yield replace(finding, line=lines[place][0])
