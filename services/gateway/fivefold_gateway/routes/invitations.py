"""Links that anyone can accept. The first who does gets the duel."""

from contextlib import AsyncExitStack, nullcontext

from litestar import Router, delete, get, post

from fivefold import times
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import new_key
from fivefold.features.invitations import history, use_cases
from fivefold.features.invitations.events import Terms
from fivefold.features.invitations.state import Invitation
from fivefold.features.players.account import Account
from fivefold.features.rule_sets import catalogue
from fivefold_gateway.http.call import Call, Id, Key, Limit, ListCursor, signed_in
from fivefold_gateway.reads.games import read_games
from fivefold_gateway.room import BRIEFLY_MS
from fivefold_gateway.routes.commands import encoded_game


@post("/invitations", guards=[signed_in])
async def invite(request: Call, data: bodies.InvitationBody, key: Key = None) -> views.Invitation:
    """Offers a duel to whoever gets the link, for `expires_in` seconds or else 30 days."""
    gateway, store, maker = request.gateway, request.gateway.store, request.user.account
    bodies.check_clock(data.turn_seconds, data.auto_claim)
    rules = (await catalogue.in_field(store, data.rules)).id
    terms = Terms(rules, data.practice, data.turn_seconds, data.auto_claim)
    key = key or new_key()
    invitation = await history.id_for(store, maker.id, key)
    async with AsyncExitStack() as room:
        try:
            await catalogue.check_offered(store, rules)
            await gateway.limits.take("challenges", maker.id)
            await room.enter_async_context(gateway.play.room.taken(request.network, invitation))
        except Refusal:
            # A repeat gets its first reply, whatever has changed since.
            if not (await history.read(store, invitation)).history:
                raise
        made = await use_cases.make(
            store,
            gateway.dispatcher,
            maker.id,
            terms,
            data.expires_in,
            key,
            private=data.private,
            friendly=not data.rated,
        )
    return _view(made, maker)


@get("/invitations/{id:str}")
async def read_invitation(request: Call, id: Id) -> views.Invitation:
    """Who offers what, and the game if someone has accepted. 404 once withdrawn or expired."""
    invitation, maker = await _find(request, id)
    taken = invitation.taken
    begun = await read_games(request.gateway.store, [taken.game]) if taken else []
    return _view(invitation, maker, begun[0] if begun else None)


@post("/invitations/{id:str}/accept", status_code=200, guards=[signed_in])
async def accept_invitation(request: Call, id: Id) -> views.Game:
    """Takes the offer and starts the duel. Sending it again is harmless."""
    gateway, taker = request.gateway, request.player
    gateway.limits.take_command(taker)
    invitation, maker = await _find(request, id)
    room = gateway.play.room.taken(request.network, f"accept {id}", BRIEFLY_MS)
    async with nullcontext() if invitation.taken else room:
        duel = await use_cases.take(gateway.store, gateway.dispatcher, invitation, maker, taker)
    return encoded_game(duel)


@delete("/invitations/{id:str}", guards=[signed_in])
async def withdraw_invitation(request: Call, id: Id) -> None:
    """Withdraws an invitation of yours that nobody has accepted. Sending it again is harmless."""
    gateway = request.gateway
    gateway.limits.take_command(request.player)
    await use_cases.withdraw(gateway.store, gateway.dispatcher, id, request.player)


@get("/me/invitations", guards=[signed_in])
async def my_invitations(
    request: Call, limit: Limit = 20, cursor: ListCursor = ""
) -> views.Page[views.Invitation]:
    """Your open invitations, the newest first."""
    found, following = await history.read_open(request.gateway.store, request.player, cursor, limit)
    return views.Page([_view(one, request.user.account) for one in found], following)


async def _find(request: Call, typed: str) -> tuple[Invitation, Account]:
    """A private invitation is open to whoever has its link, until it becomes a private game."""
    invitation, maker = await use_cases.find(request.gateway.store, typed)
    if invitation.taken and invitation.private:
        players = (maker.id, invitation.taken.taker)
        await request.gateway.access.check_private("invitation", players, request.token)
    return invitation, maker


def _view(
    invitation: Invitation, maker: Account, game: views.Game | None = None
) -> views.Invitation:
    made, terms = invitation.made, invitation.made.terms
    is_unrated = invitation.private or invitation.friendly or terms.practice or maker.guest
    return views.Invitation(
        id=invitation.id,
        player=maker.player,
        rules=terms.rules,
        practice=terms.practice,
        turn_seconds=terms.turn_seconds,
        game=game.id if game else None,
        created_at=times.to_text(made.at),
        expires_at=times.to_text(made.expires_at),
        auto_claim=terms.auto_claim,
        private=invitation.private,
        friendly=invitation.friendly,
        rated=bool(game.rated) if game else not is_unrated,
    )


ROUTES = Router(
    "/v1",
    route_handlers=[
        invite,
        read_invitation,
        accept_invitation,
        withdraw_invitation,
        my_invitations,
    ],
    tags=["invitations"],
)
