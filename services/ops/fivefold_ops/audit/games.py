"""Replays games, and holds each against what the log says of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct

from fivefold import ids
from fivefold.batches import batched
from fivefold.engine import idempotency
from fivefold.features.games import history, snapshot
from fivefold.features.games.check import Finding, check_history, thrown_faces
from fivefold.features.games.events import (
    LIFECYCLE,
    ChallengeSent,
    Event,
    First,
    GameStarted,
    PlayersPaired,
    is_private,
)
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import public_event
from fivefold.features.games.snapshot import Listing, Snapshot, StoredGame
from fivefold.features.games.state import fold, rules_of
from fivefold.features.players import accounts
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RuleSet
from fivefold.store import replies
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold_ops.audit.fingerprint import Extent, GameDigest
from fivefold_ops.audit.traded_wins import TradedWins

if TYPE_CHECKING:
    from fivefold.solver.fair_play import FairPlay
    from fivefold.solver.solve import Solver

_GAMES_PER_READ = 100


class Job(NamedTuple):
    """Games of one partition."""

    listings: list[Listing]
    extents: list[Extent]
    """Each game gets a digest for each of these."""
    tables: Path | None
    """Set to weigh luck, accuracy and wins too."""


class Outcome(Struct):
    games: int = 0
    events: int = 0
    findings: list[Finding] = []
    faces: Counter[int] = msgspec.field(default_factory=Counter)
    due_in_log: list[LogEntry] = []
    """What has happened since the snapshot, and so must be in the log after it."""
    digests: list[tuple[int, GameDigest]] = []
    """With the number of their extent."""
    fair_play: "FairPlay | None" = None
    traded_wins: TradedWins = msgspec.field(default_factory=TradedWins)


async def check_games(store: Store, job: Job) -> Outcome:
    outcome = Outcome()
    for listings in batched(job.listings, _GAMES_PER_READ):
        stored = await snapshot.read_games(store, listings)
        joined = await _joined(store, listings) if job.tables else {}
        # After the games, so that the set of each has been added by now.
        listed = await catalogue.read_all(store)
        for listing in listings:
            _check(listing, stored[listing.game], listed, joined, job, outcome)
    return outcome


async def _joined(store: Store, listings: Iterable[Listing]) -> dict[str, int]:
    """When the accounts of these games' players were made."""
    players = (player for one in listings for entry in one.entries for player in entry.players)
    return {one.id: one.created_at for one in (await accounts.get_many(store, players)).values()}


def _check(
    listing: Listing,
    stored: StoredGame,
    listed: dict[str, catalogue.Listed],
    joined: dict[str, int],
    job: Job,
    outcome: Outcome,
) -> None:
    events, findings = _decode(listing.game, stored)
    findings = findings or check_history(listing.game, events, stored.seed)
    if not findings:
        outcome.faces.update(thrown_faces(events))
        findings = _check_rules(listing.game, events[0], listed) or _check_log(
            listing, events, outcome
        )
    if job.tables and not findings:
        _weigh(listing.game, events, job.tables, outcome)
        outcome.traded_wins.add(fold(listing.game, events), joined)
    outcome.games += 1
    outcome.events += len(events)
    outcome.findings += findings
    for number, extent in enumerate(job.extents):
        if made := extent.digest_of_game(listing, events):
            outcome.digests.append((number, made))


def _decode(game: str, stored: StoredGame) -> tuple[list[Event], list[Finding]]:
    """The events up to the first that is missing or unreadable, and a finding for that one."""
    events: list[Event] = []

    def stop(found: str) -> tuple[list[Event], list[Finding]]:
        return events, [Finding(game, len(events) + 1, "event", "a stored event", found)]

    if isinstance(stored.entries, Exception):
        damage = stored.entries
        return stop(str(damage) if isinstance(damage, Damaged) else "a key that is no stream")
    with suppress(Damaged):
        events = history.decode_events(game, stored.entries)
    # One by one only if something is wrong, to say where.
    for version, (entry_id, fields) in enumerate([] if events else stored.entries, 1):
        if entry_id != b"0-%d" % version:
            return stop(f"a gap up to the entry {entry_id.decode()}")
        try:
            events.append(history.decode_event(fields[1]))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return stop(f"unreadable data ({error})")
    if not events:
        return stop("nothing: the whole game has been removed")
    return stop("nothing: it has been removed") if stored.appended > len(events) else (events, [])


def _check_rules(game: str, first: Event, listed: dict[str, catalogue.Listed]) -> list[Finding]:
    """Checks that the scoring which a game keeps is that of the store's set."""
    assert isinstance(first, First)
    if (there := listed.get(first.rules)) and there.rules == rules_of(first):
        return []
    found = "other scoring" if there else "a set that the store lacks"
    return [Finding(game, 1, "rules", f"the store's rule set {first.rules}", found)]


def _check_log(listing: Listing, events: list[Event], outcome: Outcome) -> list[Finding]:
    key, due = b"", []
    for version, event in enumerate(events, 1):
        key = event.idempotency_hash or key
        if type(event) in LIFECYCLE:
            command = key[: idempotency.KEY_HASH_BYTES]
            due.append(history.log_entry(listing.game, events, version, command))
    listed = listing.entries
    for expected, found in zip(due, listed, strict=False):
        # A game that finished before format 3 has neither terms nor conduct in the log.
        is_old = not expected.terms and found == msgspec.structs.replace(expected, conduct=())
        if expected != found and not is_old:
            return [log_finding(expected, found)]
    if len(listed) > len(due):
        lost = listed[len(due)]
        expected_text = f"{type(lost.event).__name__}, as in the log"
        found_text = f"a game that ends at version {len(events)}"
        return [Finding(listing.game, lost.version, "event", expected_text, found_text)]
    outcome.due_in_log += due[len(listed) :]
    return []


def log_finding(expected: LogEntry, found: LogEntry | None) -> Finding:
    wanted, there = _describe(expected), _describe(found) if found else "nothing"
    if wanted == there:
        wanted, there = (msgspec.json.encode(one).decode() for one in (expected, found))
    return Finding(expected.game, expected.version, "log", wanted, there)


def _describe(entry: LogEntry) -> str:
    try:
        shown = public_event(entry.game, entry, entry.version, entry.event)
    except (ValueError, LookupError, OverflowError):
        return msgspec.json.encode(entry).decode()
    return msgspec.json.encode(shown).decode()


def _weigh(game: str, events: list[Event], tables: Path, outcome: Outcome) -> None:
    from fivefold.solver.fair_play import FairPlay

    opening = events[0]
    # Practice games have hints, so flawless play in them means nothing. Private games count on
    # nothing, so poor play in them would be a free way to look honest.
    if isinstance(opening, First) and not (opening.practice or is_private(opening)):
        outcome.fair_play = outcome.fair_play or FairPlay()
        outcome.fair_play.add(_solver(tables, rules_of(opening)), game, events)


@cache
def _solver(tables: Path, rules: RuleSet) -> "Solver":
    from fivefold.solver.table_file import TableError, load_or_build
    from fivefold_ops.errors import CannotRun

    try:
        return load_or_build(tables, rules)
    except TableError as error:
        raise CannotRun(str(error)) from None


def check_seeds_and_counts(moment: Snapshot, open_games: list[Listing]) -> Iterator[Finding]:
    """Checks that the challenge counts and live seeds are those of the games that were open."""
    counts: Counter[str] = Counter()
    for listing in open_games:
        first, last = listing.entries[0], listing.entries[-1]
        is_waiting = not isinstance(last.event, GameStarted)
        if len(first.players) == 2 or (is_waiting and isinstance(first.event, ChallengeSent)):
            counts[ids.challenge_scope(first.players or ("",))] += 1
    for scope in sorted(counts.keys() | moment.challenges.keys()):
        found = replies.text(moment.challenges.get(scope, b"0"))
        if found != str(counts[scope]):
            whose = scope.replace(" ", " and ")
            yield Finding(None, None, "challenges", f"{counts[scope]} open for {whose}", found)
    listed = {listing.game for listing in open_games}
    for game in sorted(moment.seeded - listed):
        yield Finding(game, None, "seed", "no live seed, as the log has no such open game", "one")
    for game in sorted(moment.asleep.keys() - (listed - moment.seeded)):
        yield Finding(game, None, "sleep", "no mark, as no such game can be asleep", "one")
    if moment.sleeping != len(moment.asleep):
        expected = f"a count of {len(moment.asleep)} in partition {moment.partition}"
        yield Finding(None, None, "sleep", expected, str(moment.sleeping))


def check_schedule(moment: Snapshot, open_games: list[Listing]) -> Iterator[Finding]:
    """Checks that the schedule has each challenge that expires and each clock that runs."""
    due: dict[str, int | None] = {}
    for listing in open_games:
        if not isinstance(first := listing.entries[0].event, ChallengeSent | PlayersPaired):
            continue
        if not isinstance(last := listing.entries[-1].event, GameStarted):
            due[listing.game] = first.expires_at if isinstance(first, ChallengeSent) else None
        elif first.auto_claim:
            # Turns are not in the log, so only the first one's deadline is known here.
            deadline = last.at + (first.turn_seconds or 0) * 1000
            due[listing.game] = max(deadline, moment.schedule.get(listing.game, 0))
    for game in sorted(due.keys() | moment.schedule.keys()):
        if (at := due.get(game)) != (found := moment.schedule.get(game)):
            expected, there = (f"due at {one}" if one else "no entry" for one in (at, found))
            yield Finding(game, None, "schedule", expected, there)
