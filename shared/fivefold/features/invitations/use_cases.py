"""Making, finding, taking and withdrawing an invitation."""

from fivefold import ids
from fivefold.api.problems import Refusal, no_such
from fivefold.engine.idempotency import SERVER, new_key
from fivefold.engine.sender import Sender
from fivefold.features.games import duels
from fivefold.features.games import events as game_events
from fivefold.features.games.commands import StartDuel
from fivefold.features.invitations import history, limit
from fivefold.features.invitations.commands import Command, Make, MakeUnrated, Take, Withdraw
from fivefold.features.invitations.decide import check_stands, check_taker, decide
from fivefold.features.invitations.events import Terms
from fivefold.features.invitations.state import Invitation, fold
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store

DEFAULT_LIFE_SECONDS = 30 * 24 * 3600


async def make(
    store: Store,
    sender: Sender,
    maker: str,
    terms: Terms,
    expires_in: int | None,
    key: str,
    *,
    private: bool = False,
    friendly: bool = False,
) -> Invitation:
    invitation_id = await history.id_for(store, maker, key)
    command = Make(terms, expires_in or DEFAULT_LIFE_SECONDS)
    if private or friendly:
        command = MakeUnrated(terms, command.expires_in, private, friendly)
    return await _ask(sender, invitation_id, maker, command, key)


async def find(store: Store, typed: str) -> tuple[Invitation, Account]:
    """Returns an open or taken invitation, and its maker. Raises `Refusal` for any other."""
    invitation = await _read(store, typed)
    maker = await accounts.get(store, invitation.made.maker)
    if maker is None or maker.hidden:
        raise no_such("invitation")
    check_stands(invitation, store.clock.now())
    return invitation, maker


async def take(
    store: Store, sender: Sender, invitation: Invitation, maker: Account, taker: str
) -> bytes:
    """The duel as JSON, as it stood when it began. It is safe to repeat."""
    check_taker(invitation, taker, store.clock.now())
    game = ids.game_id(maker.id, [taker], invitation.id, store.partitions, SERVER)
    async with limit.one_at_a_time(store, (maker.id, taker), game):
        if not invitation.taken:
            await catalogue.check_offered(store, invitation.made.terms.rules)
            await _check_pair(store, maker, taker, game)
            invitation = await _ask(sender, invitation.id, taker, Take(game), new_key())
        return await start_duel(sender, invitation)


async def start_duel(sender: Sender, invitation: Invitation) -> bytes:
    """The taker's request does this to get its reply, and a reaction in case that was cut short."""
    made, taken, terms = invitation.made, invitation.taken, invitation.made.terms
    assert taken
    command = StartDuel(
        terms.rules, (taken.taker,), terms.practice, terms.turn_seconds, terms.auto_claim
    )
    chosen = game_events.Terms(
        "invitation", private=invitation.private, friendly=invitation.friendly
    )
    return await duels.start(sender, taken.game, made.maker, command, chosen)


async def withdraw(store: Store, sender: Sender, typed: str, player: str) -> None:
    invitation = await _read(store, typed)
    decide(invitation, Withdraw(), player, store.clock.now())
    await _ask(sender, invitation.id, player, Withdraw(), new_key())


async def _read(store: Store, typed: str) -> Invitation:
    if history.is_id(invitation_id := typed.strip().lower()):
        invitation = await history.read(store, invitation_id)
        if invitation.history:
            return invitation
    raise no_such("invitation")


async def _check_pair(store: Store, maker: Account, taker: str, game: str) -> None:
    if taker in maker.blocked:
        raise Refusal("blocked", f"{maker.id} takes no challenges from you.")
    if (account := await accounts.get(store, taker)) and maker.id in account.blocked:
        raise Refusal("blocked", f"You have blocked {maker.id}. Unblock them to play.")
    await limit.check(store, (maker.id, taker), game)


async def _ask(
    sender: Sender, invitation_id: str, player: str, command: Command, key: str
) -> Invitation:
    reply = await sender.ask(history.PARTITION, invitation_id, player, command, key, namespace=b"")
    return fold(invitation_id, history.decode_history(reply))
