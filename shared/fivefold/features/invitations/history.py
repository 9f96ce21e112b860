"""How invitations are stored and read. They all share one partition."""

import hmac
import re
import secrets

import msgspec
from msgspec import Struct

from fivefold.engine import projections, streams
from fivefold.engine.commit import Derived
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Logged, Plain
from fivefold.features.invitations.commands import Command, Expire
from fivefold.features.invitations.decide import decide
from fivefold.features.invitations.events import Event, InvitationMade, Made
from fivefold.features.invitations.state import Invitation, evolve, fold
from fivefold.store.opening import Store

PARTITION = Partition("invitations", "i", "invitation")
SECRET = PARTITION.key("secret")
DUELS = "duels"
"""The reaction that starts the duel of each invitation that is taken."""

_ID = re.compile(r"[0-9a-f]{32}")


class LogEntry(Struct, array_like=True, frozen=True, gc=False):
    """Every event is logged, with the first of its invitation. This is a storage contract."""

    invitation: str
    made: Made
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
    secret = (
        await store.connection.one(SECRET, "SET", SECRET, drawn, "NX", "GET", confirmed=True)
        or drawn
    )
    return hmac.digest(secret, f"{maker} {key}".encode(), "sha256")[:16].hex()


def open_key(maker: str) -> str:
    return PARTITION.key(f"open:{maker}")


def _derived(invitation: Invitation) -> Derived:
    made = invitation.made
    return {
        (open_key(made.maker), f"{made.at:013}:{invitation.id}"): 0,
        (PARTITION.schedule, invitation.id): made.expires_at,
    }


INVITATION: Plain[Invitation, Command] = Plain(
    noun="invitation",
    partition=PARTITION,
    commands=Command,
    is_id=is_id,
    decode_event=decode_event,
    first_event=InvitationMade,
    new=Invitation,
    evolve=evolve,
    decide=lambda _store, state, command, queued, now: decide(
        state, command, queued.player, now, queued.idempotency_hash
    ),
    log_entry=lambda state, version: LogEntry(state.id, state.made, *state.history[1:version]),
    logged=lambda one: Logged(one.invitation, 2 if one.ending else 1, one.ending or one.made),
    derived=_derived,
    reply=lambda state: streams.encode(state.history),
    when_due=Expire(),
)
read, read_many = INVITATION.read, INVITATION.read_many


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
