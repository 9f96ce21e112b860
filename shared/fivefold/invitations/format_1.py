"""Links that format 1 made. Each is one key that expires, which its taker replaced.

While processes of format 1 run, links are still made and taken in their way. After that an open
one becomes an invitation, when it is first acted on or at the upgrade. A taken one stays as it is
until it expires.
"""

import secrets
from typing import NamedTuple

import msgspec
import structlog
from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.eventstore.sender import Sender
from fivefold.games import keys as game_keys
from fivefold.games.commands import Accept, Start
from fivefold.games.history import game_exists
from fivefold.invitations import history
from fivefold.invitations.commands import Adopt
from fivefold.invitations.events import Event, InvitationMade, InvitationTaken, Terms
from fivefold.invitations.state import Invitation, fold
from fivefold.store import keys, reads, upgrade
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


async def is_in_use(store: Store) -> bool:
    return store.format == 1 and bool(await upgrade.old_processes(store))


async def make(store: Store, link_id: str, maker: str, terms: Terms) -> Invitation:
    offer = _Offer(maker, terms.rules, terms.practice, terms.turn_seconds, secrets.token_hex(16))
    key, record = _key(link_id), msgspec.msgpack.encode(offer)
    await store.link.one(key, "SET", key, record, "NX", "EX", LIFE_SECONDS, confirmed=True)
    link = await read(store, link_id)
    if not link or link.invitation.made.terms != terms:
        raise Refusal("idempotency_key_reused", "This key has made a link with other terms.")
    return link.invitation


async def claim(store: Store, link_id: str, taker: str) -> Link | None:
    """The link as it now stands, whoever has it. None if it is an invitation, or becoming one."""
    link = await _take_if_open(store, link_id, taker)
    return link if link and link.offer.taker != _ADOPTED else None


async def read(store: Store, link_id: str) -> Link | None:
    key = _key(link_id)
    record, expires_at = await store.link.read(key, [("GET", key), ("PEXPIRETIME", key)])
    if not record or expires_at < 0:
        return None
    try:
        offer, at = msgspec.msgpack.decode(record, type=_Offer), expires_at - LIFE_SECONDS * 1000
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        structlog.get_logger().warning("skipped a damaged link", id=link_id[:8], reason=str(error))
        return None
    terms = Terms(offer.rules, offer.practice, offer.turn_seconds)
    events: list[Event] = [InvitationMade(at, b"", offer.player, terms, expires_at)]
    if offer.taker not in (None, _ADOPTED):
        game = ids.game_id(offer.player, [offer.taker], offer.key, store.partitions)
        events.append(InvitationTaken(at, b"", offer.taker, game))
    return Link(offer, fold(link_id, events))


async def adopt(store: Store, sender: Sender, link_id: str) -> Link | None:
    """Gives the link if it stays one, because it has been taken."""
    link = await _take_if_open(store, link_id, _ADOPTED)
    if link and link.offer.taker == _ADOPTED:
        made = link.invitation.made
        command = Adopt(made.terms, made.at, made.expires_at)
        await sender.ask(history.HOME, link_id, made.maker, command, f"adopt {made.expires_at}")
        await store.link.one(_key(link_id), "DEL", _key(link_id))
        return None
    return link


async def start_duel(store: Store, sender: Sender, link: Link) -> bytes:
    """Repeats format 1's own two commands for a taken link, which gives their first reply."""
    offer, taken = link.offer, link.invitation.taken
    assert taken
    start = Start(offer.rules, (taken.taker,), offer.practice, offer.turn_seconds)
    home = game_keys.home_of(taken.game)
    try:
        await sender.ask(home, taken.game, offer.player, start, offer.key, namespace=b"")
    except Refusal as refusal:
        if refusal.code != "outcome_unknown" and not await game_exists(store, taken.game):
            await _set_taker(store, link, None)
        raise
    return await sender.ask(home, taken.game, taken.taker, Accept(), offer.key, namespace=b"")


async def ids_left(store: Store) -> set[str]:
    pages = [page async for page in reads.walk_keys(store, _key("*"))]
    names = (keys.tag_of(name) for page in pages for name in page)
    return set(filter(history.is_id, names))


async def stored(store: Store) -> dict[str, tuple[bytes, int]]:
    """For a backup: each as it is stored, with the time when it expires."""
    found = {}
    for link_id in sorted(await ids_left(store)):
        if link := await read(store, link_id):
            found[link_id] = (msgspec.msgpack.encode(link.offer), link.invitation.made.expires_at)
    return found


async def put_back(store: Store, links: dict[str, tuple[bytes, int]]) -> None:
    for link_id, (record, expires_at) in links.items():
        await store.link.one(_key(link_id), "SET", _key(link_id), record, "PXAT", expires_at)


async def _take_if_open(store: Store, link_id: str, taker: str) -> Link | None:
    while (link := await read(store, link_id)) and link.offer.taker is None:
        await _set_taker(store, link, taker)
    return link


async def _set_taker(store: Store, link: Link, taker: str | None) -> None:
    records = map(msgspec.msgpack.encode, (link.offer, replace(link.offer, taker=taker)))
    await store.link.run(_SWAP, [_key(link.invitation.id)], list(records), confirmed=True)


def _key(link_id: str) -> str:
    return f"fivefold:{{{link_id}}}:invitation"
