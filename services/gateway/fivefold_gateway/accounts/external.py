"""Signing in with an identity from elsewhere: an ID token, or a studio's own word for it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from fivefold.api import views
from fivefold.api.problems import Refusal
from fivefold.features.players import accounts, claims, names, spelling
from fivefold.features.players.account import Account
from fivefold_gateway.accounts import id_claims
from fivefold_gateway.accounts.sessions import Caller
from fivefold_gateway.accounts.signing_in import create_or_promote, open_session
from fivefold_gateway.gateway import Gateway


class Identity(NamedTuple):
    """Somebody, as a provider or a backend knows them."""

    key: str
    names: Sequence[str]
    """The first that is allowed is wished for."""
    anonymous: bool = False
    lock_name: bool | None = None
    """None leaves the lock as it is."""


def identity_of(issuer: str, subject: str) -> str:
    return hashlib.sha256(f"{issuer} {subject}".encode(errors="surrogatepass")).hexdigest()


async def by_id_token(
    gateway: Gateway, network: str, caller: Caller | None, token: str
) -> views.Session:
    if gateway.issuer is None:
        raise Refusal("not_found", "This site has no outside sign-in. Use POST /v1/sessions.")
    await gateway.limits.take("sign_ins", network)
    said = await gateway.issuer.claims_in(token.strip())
    key = identity_of(said["iss"], said["sub"])
    who = Identity(key, id_claims.public_names(said), id_claims.is_anonymous(said))
    return await sign_in(gateway, network, who, caller)


async def sign_in(
    gateway: Gateway,
    network: str | None,
    who: Identity,
    caller: Caller | None,
    ends_at: int | None = None,
) -> views.Session:
    reserved = gateway.settings.branding.reserved_names
    wished, tries = _first_allowed(who.names, reserved), 0

    def name_for(player: str) -> str:
        """The wish, and with a suffix once that has turned out taken. Then there is none."""
        name = f"{wished[:24]} {player[:5]}" if tries else wished
        return _first_allowed([name], reserved) if wished and tries < 2 else ""

    def same(account: Account) -> Account:
        if account.external != who.key:
            raise Refusal("version_conflict", "The account has just been erased.")
        # An anonymous user who signs up with the provider keeps their identity there.
        if account.guest:
            return claimed(account)
        is_locked = account.name_locked if who.lock_name is None else who.lock_name
        follows = is_locked and account.name != account.moderated_name
        is_barred = any(claims.look_alike(wished, name) for name in account.barred_names)
        name = name_for(account.id) if follows and not is_barred else ""
        return replace(account, name=name or account.name, name_locked=is_locked)

    def claimed(guest: Account) -> Account:
        if who.anonymous:
            return replace(guest, external=who.key)
        name = name_for(guest.id) or f"Player {guest.id}"
        name = name if tries < 3 else f"{name} {tries}"
        return replace(
            guest, name=name, guest=False, external=who.key, name_locked=bool(who.lock_name)
        )

    while True:
        known = await accounts.by_external(gateway.store, who.key)
        try:
            if known:
                return await open_session(gateway, known.id, same, ends_at)
            if who.anonymous and network is not None and not (caller and caller.account.guest):
                gateway.access.check_guests()
                await gateway.limits.take("guests", network)
            return await create_or_promote(gateway, network, caller, claimed, ends_at)
        except Refusal as refusal:
            # The store lets only one account have the identity, and the others then find it.
            if known or not await accounts.by_external(gateway.store, who.key):
                if refusal.code not in ("name_taken", "version_conflict"):
                    raise
                tries += refusal.code == "name_taken"


def _first_allowed(wishes: Sequence[str], reserved: tuple[str, ...]) -> str:
    for wish in wishes:
        # Cutting a long e-mail address short could take off the @ for which it is refused.
        if "@" not in spelling.fold(wish):
            with suppress(Refusal):
                return names.clean_name(wish.strip()[: names.MAX_NAME], reserved)
    return ""
