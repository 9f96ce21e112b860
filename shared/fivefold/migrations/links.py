"""Format 1 kept each invitation as a link: one key that expired, which its taker replaced.

Format 2 left those that had been taken as they were.
"""

from collections import Counter
from collections.abc import AsyncIterator

import msgspec
import structlog
from msgspec import Struct

from fivefold import ids
from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.commit import Writes, read_fence
from fivefold.features.invitations import history
from fivefold.features.invitations.events import Event, InvitationMade, InvitationTaken, Terms
from fivefold.features.invitations.state import Invitation, evolve
from fivefold.migrations.writing import commit_after
from fivefold.runtime.tasks import all_of
from fivefold.store import keys, reads
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store

Links = dict[str, tuple[bytes, int]]
"""By id: the link as it is stored, and the time when it expires."""

_GONE_IN_FORMAT = 3
_LIFE_MS = 30 * 24 * 3600 * 1000
_PAGE = 200
_NOBODY = "-"
"""Format 2 made this the taker of a link that it was about to turn into an invitation."""

log = structlog.get_logger()


class _Offer(Struct, frozen=True):
    player: str
    rules: str
    practice: bool
    turn_seconds: int | None
    key: str
    taker: str | None = None


async def adopt(store: Store) -> AsyncIterator[int]:
    """Turns each link into an invitation with the same id, expiry and duel."""
    async for links in _walk(store):
        fence, writes = await read_fence(store, history.PARTITION), Writes()
        for link_id, invitation in (await history.read_many(store, links)).items():
            if isinstance(invitation, StoreDown):
                raise invitation
            if isinstance(invitation, Invitation) and not invitation.history:
                for event in _events(store, link_id, *links[link_id]):
                    evolve(invitation, event)
                    writes.append(history.PARTITION.stream(link_id), streams.encode(event))
                    entry = history.INVITATION.log_entry(invitation, len(invitation.history))
                    writes.append(history.PARTITION.log, streams.encode(entry))
                writes.update({}, history.INVITATION.keys_of(invitation))
        await commit_after(store, history.PARTITION, fence, writes)
        await all_of(
            store.connection.one(key, "DEL", key, confirmed=True) for key in map(_key, links)
        )
        yield len(links)


async def for_backup(store: Store) -> Links:
    if store.format >= _GONE_IN_FORMAT:
        return {}
    return {link_id: link async for links in _walk(store) for link_id, link in links.items()}


def count(links: Links) -> Counter[str]:
    """Each becomes an invitation."""
    return Counter({history.PARTITION.name: len(links)})


async def put_back(store: Store, links: Links) -> None:
    for link_id, (stored, expires_at) in links.items():
        await store.connection.one(_key(link_id), "SET", _key(link_id), stored, "PXAT", expires_at)


async def _walk(store: Store) -> AsyncIterator[Links]:
    async for names in reads.walk_keys(store, _key("*")):
        found = [one for one in map(keys.tag_of, names) if history.is_id(one)]
        for some in batched(found, _PAGE):
            replies = await all_of(
                store.connection.read(key, [("GET", key), ("PEXPIRETIME", key)])
                for key in map(_key, some)
            )
            yield {
                link_id: (stored, expires_at)
                for link_id, (stored, expires_at) in zip(some, replies, strict=True)
                if stored and expires_at > 0
            }


def _events(store: Store, link_id: str, stored: bytes, expires_at: int) -> list[Event]:
    try:
        offer = msgspec.msgpack.decode(stored, type=_Offer)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        log.warning("dropped a damaged link", id=link_id[:8], reason=str(error))
        return []
    at, terms = expires_at - _LIFE_MS, Terms(offer.rules, offer.practice, offer.turn_seconds)
    made = InvitationMade(at, b"", offer.player, terms, expires_at)
    if offer.taker is None or offer.taker == _NOBODY:
        return [made]
    game = ids.game_id(offer.player, [offer.taker], offer.key, store.partitions)
    return [made, InvitationTaken(at, b"", offer.taker, game)]


def _key(link_id: str) -> str:
    return f"fivefold:{{{link_id}}}:invitation"
