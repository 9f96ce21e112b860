"""Links that format 1 made. Each is one key that expires, which its taker replaced.

An open one becomes an invitation when it is first acted on, or at the upgrade. A taken one stays
as it is until it expires.
"""

from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids
from fivefold.eventstore.sender import Sender
from fivefold.games import keys as game_keys
from fivefold.games.commands import Accept, Start
from fivefold.invitations import history
from fivefold.invitations.commands import Adopt
from fivefold.invitations.events import Event, InvitationMade, InvitationTaken, Terms
from fivefold.invitations.state import Invitation, fold
from fivefold.store import keys, reads
from fivefold.store.link import Script
from fivefold.store.opening import Store

LIFE_SECONDS = 30 * 24 * 3600

_SWAP = Script(__file__, "swap")
_ADOPTED = "-"
"""As the taker, it keeps a gateway of format 1 from giving the link to a second player."""


class _Offer(Struct, frozen=True):
    player: str
    rules: str
    practice: bool
    turn_seconds: int | None
    key: str
    taker: str | None = None


class Link(NamedTuple):
    offer: _Offer
    invitation: Invitation


async def read(store: Store, link_id: str) -> Link | None:
    key = _key(link_id)
    record, expires_at = await store.link.read(key, [("GET", key), ("PEXPIRETIME", key)])
    if not record or expires_at < 0:
        return None
    offer, at = msgspec.msgpack.decode(record, type=_Offer), expires_at - LIFE_SECONDS * 1000
    terms = Terms(offer.rules, offer.practice, offer.turn_seconds)
    events: list[Event] = [InvitationMade(at, b"", offer.player, terms, expires_at)]
    if offer.taker not in (None, _ADOPTED):
        game = ids.game_id(offer.player, [offer.taker], offer.key, store.partitions)
        events.append(InvitationTaken(at, b"", offer.taker, game))
    return Link(offer, fold(link_id, events))


async def adopt(store: Store, sender: Sender, link_id: str) -> Link | None:
    """Gives the link if it stays one, because it has been taken."""
    while (link := await read(store, link_id)) and link.offer.taker is None:
        records = map(msgspec.msgpack.encode, (link.offer, replace(link.offer, taker=_ADOPTED)))
        await store.link.run(_SWAP, [_key(link_id)], list(records), confirmed=True)
    if link and link.offer.taker == _ADOPTED:
        made = link.invitation.made
        command = Adopt(made.terms, made.expires_at)
        await sender.ask(history.HOME, link_id, made.maker, command, f"adopt {made.expires_at}")
        await store.link.one(_key(link_id), "DEL", _key(link_id))
        return None
    return link


async def start_duel(sender: Sender, link: Link) -> bytes:
    """Repeats format 1's own two commands for a taken link, which gives their first reply."""
    offer, taken = link.offer, link.invitation.taken
    assert taken
    start = Start(offer.rules, (taken.taker,), offer.practice, offer.turn_seconds)
    home = game_keys.home_of(taken.game)
    await sender.ask(home, taken.game, offer.player, start, offer.key, namespace=b"")
    return await sender.ask(home, taken.game, taken.taker, Accept(), offer.key, namespace=b"")


async def ids_left(store: Store) -> set[str]:
    pages = [page async for page in reads.walk_keys(store, _key("*"))]
    names = (keys.tag_of(name) for page in pages for name in page)
    return set(filter(history.is_id, names))


def _key(link_id: str) -> str:
    return f"fivefold:{{{link_id}}}:invitation"
