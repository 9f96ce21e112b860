"""How invitations are stored and read. They all share one partition."""

import hmac
import re
import secrets
from collections.abc import Collection

import msgspec
from msgspec import Struct

from fivefold.engine import projections, schedule, streams
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.features.invitations.events import Event, InvitationMade
from fivefold.features.invitations.state import Invitation, fold
from fivefold.store.errors import Damaged, StoreError
from fivefold.store.opening import Store

PARTITION = Partition("invitations", "i", "invitation")
SECRET = PARTITION.key("secret")
DUELS = "duels"
"""The reaction that starts the duel of each invitation that is taken."""

_ID = re.compile(r"[0-9a-f]{32}")


class LogEntry(Struct, array_like=True, frozen=True, gc=False):
    """Every event is logged, with the first of its invitation. This is a storage contract."""

    invitation: str
    made: InvitationMade
    ending: Event | None = None

    @property
    def state(self) -> Invitation:
        return fold(self.invitation, filter(None, (self.made, self.ending)))


decode_event = msgspec.msgpack.Decoder(Event).decode
decode_history = msgspec.msgpack.Decoder(list[Event]).decode
decode_log_entry = msgspec.msgpack.Decoder(LogEntry).decode


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


async def id_for(store: Store, maker: str, key: str) -> str:
    """The same for the same key, yet nobody can work it out from the key."""
    drawn = secrets.token_bytes(32)
    request = ("SET", SECRET, drawn, "NX", "GET")
    secret = await store.connection.one(SECRET, *request, confirmed=True) or drawn
    return hmac.digest(secret, f"{maker} {key}".encode(), "sha256")[:16].hex()


def open_key(maker: str) -> str:
    return PARTITION.key(f"open:{maker}")


def open_row(invitation: Invitation) -> str:
    return f"{invitation.made.at:013}:{invitation.id}"


def record(invitation: Invitation, writes: Writes) -> None:
    """Adds what goes with its latest event: a log entry, its maker's list, and the schedule."""
    made, ended = invitation.made, invitation.ended
    entry = LogEntry(invitation.id, made, invitation.history[-1] if ended else None)
    writes.append(PARTITION.log, streams.encode(entry))
    writes.members[open_key(made.maker), open_row(invitation)] = None if ended else 0
    schedule.set_due(writes, PARTITION, invitation.id, None if ended else made.expires_at)


async def read_many(
    store: Store, wanted: Collection[str], *, confirmed: bool = True
) -> dict[str, Invitation | StoreError]:
    states: dict[str, Invitation | StoreError] = {}
    found = await streams.read_aggregates(store, PARTITION, list(wanted), confirmed=confirmed)
    for one, entries in found.items():
        try:
            events = streams.decoded(f"Invitation {one[:8]}", entries, decode_event)
            if events and not isinstance(events[0], InvitationMade):
                raise Damaged(f"Invitation {one[:8]} has lost its first event.")
            states[one] = fold(one, events)
        except StoreError as error:
            states[one] = error
    return states


async def read(store: Store, invitation_id: str) -> Invitation:
    if isinstance(found := (await read_many(store, [invitation_id]))[invitation_id], StoreError):
        raise found
    return found


async def read_open(
    store: Store, maker: str, before: str, limit: int
) -> tuple[list[Invitation], str | None]:
    """A page, newest first, and the cursor of the next."""
    key = open_key(maker)
    found = await store.connection.one(key, *projections.newest(key, before, limit + 1))
    rows = [row.decode() for row in found]
    states = await read_many(store, [row.partition(":")[2] for row in rows[:limit]])
    now, stored = store.clock.now(), [one for one in states.values() if isinstance(one, Invitation)]
    page = [one for one in stored if one.history and one.is_open(now)]
    return page, rows[limit - 1] if len(rows) > limit else None
