"""Replays invitations, and holds each against the log, its list, the schedule and its duel."""

from collections.abc import AsyncIterator
from contextlib import closing

from fivefold.api.problems import Refusal
from fivefold.engine import reaction, streams
from fivefold.features.games.check import Finding
from fivefold.features.games.events import ChallengeSent
from fivefold.features.games.history import read_events
from fivefold.features.invitations import commands, events, history
from fivefold.features.invitations.decide import decide
from fivefold.features.invitations.history import PARTITION, LogEntry
from fivefold.features.invitations.state import Invitation, fold
from fivefold.store import reads
from fivefold.store.errors import Damaged, StoreDown, StoreError
from fivefold.store.opening import Store
from fivefold_ops.audit.findings import Faults
from fivefold_ops.audit.logs import checked_pages
from fivefold_ops.audit.scratch import scratch_database

_REPEATS = "SELECT invitation, count(*) FROM logged GROUP BY invitation, ends HAVING count(*) > 1"


async def check_invitations(store: Store) -> tuple[Faults, int]:
    """The faults, and how many invitations there are."""
    started = await reaction.checkpoint_of(store, PARTITION, history.DUELS)
    faults, count, end = Faults(), 0, await streams.end(store, PARTITION.log)
    pages = checked_pages(store, PARTITION.log, end, history.decode_log_entry, "invitation", faults)
    with closing(scratch_database("CREATE TABLE logged (invitation, ends)")) as scratch:
        async for entries in pages:
            logged = [(entry.invitation, bool(entry.ending)) for entry in entries.values()]
            scratch.executemany("INSERT INTO logged VALUES (?, ?)", logged)
            stored = await history.read_many(store, {invitation for invitation, _ in logged})
            for number, entry in entries.items():
                count += not entry.ending
                state = stored[entry.invitation]
                async for expected, found in _check(store, entry, state, number <= started):
                    faults.add([_finding(entry.invitation, expected, found)])
        for invitation, times in scratch.execute(_REPEATS):
            faults.add([_finding(invitation, "each event once in the log", f"one {times} times")])
    return faults, count


async def _check(
    store: Store, entry: LogEntry, stored: Invitation | StoreError, reacted: bool
) -> AsyncIterator[tuple[str, str]]:
    logged = entry.state.history
    if isinstance(stored, StoreDown):
        raise stored
    if isinstance(stored, StoreError):
        yield "its events", str(stored)
    elif (stored.history if entry.ending else stored.history[:1]) != logged:
        yield f"{logged}, as in the log", str(stored.history)
    elif entry.ending:
        if not _follows(entry.invitation, entry.made, entry.ending):
            yield "an ending that the rules allow", str(entry.ending)
        if any(place is not None for place in await _places(store, stored)):
            yield "no place in its maker's list or the schedule", "one"
        if stored.taken and reacted and not await _duel_fits(store, stored):
            yield f"the duel {stored.taken.game} on its terms", "none"
    elif not stored.ended:
        listed, due = await _places(store, stored)
        is_kept = listed is not None and due is not None and float(due) == entry.made.expires_at
        # It may have ended since it was read.
        if not is_kept and not (await history.read(store, stored.id)).ended:
            yield "a place in its maker's list and in the schedule", "none, or another"


def _follows(invitation: str, made: events.InvitationMade, ending: events.Event) -> bool:
    command: commands.Command = commands.Withdraw()
    player = made.maker
    if isinstance(ending, events.InvitationTaken):
        command, player = commands.Take(ending.game), ending.taker
    elif isinstance(ending, events.InvitationExpired):
        command = commands.Expire()
    try:
        due = decide(fold(invitation, [made]), command, player, ending.at, ending.idempotency_hash)
    except Refusal:
        return False
    return due == [ending]


async def _places(store: Store, invitation: Invitation) -> list[bytes | None]:
    listed = ("ZSCORE", history.open_key(invitation.made.maker), history.open_row(invitation))
    return await reads.read_atomically(
        store, [listed, ("ZSCORE", PARTITION.schedule, invitation.id)]
    )


async def _duel_fits(store: Store, invitation: Invitation) -> bool:
    made, taken = invitation.made, invitation.taken
    assert taken
    return await has_duel(store, taken.game, (made.maker, taken.taker), made.terms)


async def has_duel(store: Store, game: str, players: tuple[str, ...], terms: events.Terms) -> bool:
    """Whether the game exists, with these players in this order and on these terms."""
    try:
        [first, *_] = await read_events(store, game)
    except (Damaged, ValueError):
        return False
    return (
        isinstance(first, ChallengeSent)
        and first.players == players
        and events.Terms(first.rules, first.practice, first.turn_seconds, first.auto_claim) == terms
    )


def _finding(where: str, expected: str, found: str) -> Finding:
    return Finding(None, None, "invitation", f"for {where} {expected}", found)
