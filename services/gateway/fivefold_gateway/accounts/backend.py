"""What a studio's own server may do with the players that it has made, and with no others."""

from msgspec.structs import replace

from fivefold import times
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.features.moderation import moderation
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.clean_up import end_games_now
from fivefold.features.players import accounts, names
from fivefold.features.players.account import Account, SignInLink
from fivefold.features.players.credentials import new_secret, secret_hash
from fivefold_gateway.accounts import external
from fivefold_gateway.accounts.signing_in import open_session
from fivefold_gateway.gateway import Gateway

LINK_LIFE_MS = 5 * 60 * 1000

_MOST_LINKS = 10


async def sign_in(gateway: Gateway, form: bodies.BackendSessionBody) -> views.BackendSession:
    identity, now = _identity(form.external_id), gateway.store.clock.now()
    try:
        guest = await gateway.sessions.authenticate(form.guest_token) if form.guest_token else None
    except Refusal as refusal:
        if refusal.code != "unauthenticated":
            raise
        raise invalid("guest_token", "is not a valid token. Send the request without it") from None
    ends_at = now + form.expires_in * 1000 if form.expires_in else None
    who = external.Identity(identity, [form.name or ""], lock_name=form.lock_name)
    session = await external.sign_in(gateway, None, who, guest, ends_at)
    return views.BackendSession(
        token=session.token,
        player=session.player,
        expires_at=times.to_text(ends_at) if ends_at else None,
        link=await _new_link(gateway, session.player.id, ends_at) if form.link else None,
    )


async def _new_link(gateway: Gateway, player: str, session_ends_at: int | None) -> str:
    code, now = new_secret(player), gateway.store.clock.now()
    link = SignInLink(secret_hash(code), now + LINK_LIFE_MS, session_ends_at)

    def with_link(old: Account) -> Account:
        live = [one for one in old.sign_in_links if one.expires_at > now]
        return old if old.hidden else replace(old, sign_in_links=(*live, link)[-_MOST_LINKS:])

    await accounts.change(gateway.store, player, with_link)
    return f"{gateway.settings.public_url.rstrip('/')}/#/enter/{code}"


async def open_link(gateway: Gateway, network: str, typed: str) -> views.Session:
    await gateway.limits.take("sign_ins", network)
    code, now = typed.strip(), gateway.store.clock.now()

    def link_of(account: Account | None) -> SignInLink:
        for link in account.sign_in_links if account else ():
            if link.code == secret_hash(code) and link.is_live(now):
                return link
        raise invalid("code", "has been used, or has expired; ask for a new link")

    def used(old: Account) -> Account:
        link = link_of(old)
        return replace(old, sign_in_links=tuple(one for one in old.sign_in_links if one != link))

    account = await accounts.by_secret(gateway.store, code)
    ends_at = link_of(account).session_ends_at
    assert account
    return await open_session(gateway, account.id, used, ends_at)


async def find(gateway: Gateway, external_id: str) -> Account:
    if account := await accounts.by_external(gateway.store, _identity(external_id)):
        return account
    raise no_such("player with this external id")


async def rename(gateway: Gateway, external_id: str, typed: str) -> Account:
    name = names.clean_name(typed, gateway.settings.branding.reserved_names)
    account = await find(gateway, external_id)

    def renamed(old: Account) -> Account:
        if old.erased:
            raise no_such("player with this external id")
        return replace(old, name=name)

    return await accounts.change(gateway.store, account.id, renamed)


async def erase(gateway: Gateway, operator: str, external_id: str) -> None:
    account = await find(gateway, external_id)
    await moderation.erase(gateway.store, Act(operator, "api", "Its backend asked."), account.id)
    await end_games_now(gateway.store, gateway.dispatcher, account.id)


def _identity(typed: str) -> str:
    if not (external_id := typed.strip()):
        raise invalid("external_id", "is empty")
    # No provider's issuer is empty, so no ID token gives such an identity.
    return external.identity_of("", external_id)
