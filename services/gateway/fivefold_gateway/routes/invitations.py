"""Links that anyone can accept. The first who does is challenged, and accepts, in one request."""

import re
import secrets

import msgspec
from litestar import Router, get, post
from litestar.params import FromPath
from msgspec import Struct

from fivefold import ids
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, no_such
from fivefold.eventstore.sender import Awaited
from fivefold.games import history
from fivefold.games.commands import Accept, Start
from fivefold.players import accounts
from fivefold.store import keys
from fivefold.store.link import Script
from fivefold_gateway.http.call import Call, signed_in
from fivefold_gateway.routes.commands import encoded_game

LIFE_SECONDS = 30 * 24 * 3600

_ID = re.compile(r"[0-9a-f]{32}")
_SWAP = Script(__file__, "swap")


class _Offer(Struct, frozen=True):
    player: str
    rules: str
    practice: bool
    turn_seconds: int | None
    key: str
    """The challenge's idempotency key, so that a taker's retry finds the same game."""
    taker: str | None = None


@post("/invitations", guards=[signed_in])
async def invite(request: Call, data: bodies.InvitationBody) -> views.Invitation:
    """Offers a duel to whoever gets the link, for 30 days."""
    rules = bodies.rules_named(data.rules)
    await request.gateway.limits.take("challenges", request.player)
    offer = _Offer(request.player, rules, data.practice, data.turn_seconds, secrets.token_hex(16))
    invitation = secrets.token_hex(16)
    key, record = keys.invitation(invitation), msgspec.msgpack.encode(offer)
    link = request.gateway.store.link
    await link.one(key, "SET", key, record, "EX", LIFE_SECONDS, confirmed=True)
    return await _view(request, invitation, offer)


@get("/invitations/{id:str}")
async def read_invitation(request: Call, id: FromPath[str]) -> views.Invitation:
    """Who offers what, and the game if someone has accepted."""
    return await _view(request, *await _read(request, id))


@post("/invitations/{id:str}/accept", status_code=200, guards=[signed_in])
async def accept_invitation(request: Call, id: FromPath[str]) -> views.Game:
    """Takes the offer and starts the duel. Sending it again is harmless."""
    invitation, offer = await _read(request, id)
    maker, me = await _maker(request, offer), request.player
    if me == maker.id:
        raise Refusal("self_challenge", "This is your own invitation. Send it to someone.")
    if me in maker.blocked:
        raise Refusal("blocked", f"{maker.id} takes no challenges from you.")
    free, mine = (msgspec.structs.replace(offer, taker=taker) for taker in (None, me))
    if await _swap(request, invitation, free, mine) != mine:
        raise Refusal("not_challenged", "Someone else has accepted this. Ask for a new link.")

    play, challenged, accepted = request.gateway.play, Awaited(), Awaited()
    try:
        command = Start(offer.rules, (me,), offer.practice, offer.turn_seconds)
        await play.start(maker.id, command, offer.key, challenged)
        await challenged.reply()
    except Refusal as refusal:
        started = await history.game_exists(request.gateway.store, _game(request, mine))
        if refusal.code != "outcome_unknown" and not started:
            await _swap(request, invitation, mine, free)
        raise
    play.move(me, _game(request, mine), Accept(), offer.key, accepted)
    return encoded_game(await accepted.reply())


async def _read(request: Call, text: str) -> tuple[str, _Offer]:
    invitation = text.strip().lower()
    if _ID.fullmatch(invitation):
        key = keys.invitation(invitation)
        if record := await request.gateway.store.link.one(key, "GET", key):
            return invitation, msgspec.msgpack.decode(record, type=_Offer)
    raise no_such("invitation")


async def _swap(request: Call, invitation: str, old: _Offer, new: _Offer) -> _Offer:
    """The offer as it now stands."""
    records = [msgspec.msgpack.encode(offer) for offer in (old, new)]
    link = request.gateway.store.link
    if record := await link.run(_SWAP, [keys.invitation(invitation)], records, confirmed=True):
        return msgspec.msgpack.decode(record, type=_Offer)
    raise no_such("invitation")


async def _maker(request: Call, offer: _Offer) -> accounts.Account:
    maker = await accounts.get(request.gateway.store, offer.player)
    if maker is None or maker.hidden:
        raise no_such("invitation")
    return maker


def _game(request: Call, offer: _Offer) -> str:
    partitions = request.gateway.store.partitions
    return ids.game_id(offer.player, [offer.taker or ""], offer.key, partitions)


async def _view(request: Call, invitation: str, offer: _Offer) -> views.Invitation:
    maker, game = await _maker(request, offer), _game(request, offer)
    started = offer.taker and await history.game_exists(request.gateway.store, game)
    terms = (offer.rules, offer.practice, offer.turn_seconds)
    return views.Invitation(invitation, maker.player, *terms, game if started else None)


ROUTES = Router(
    "/v1", route_handlers=[invite, read_invitation, accept_invitation], tags=["invitations"]
)
