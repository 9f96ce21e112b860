"""Signing in with an identity from elsewhere: an ID token, or a studio's own word for it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.features.players import accounts, names, spelling
from fivefold.features.players.account import Account
from fivefold_gateway.accounts import id_claims
from fivefold_gateway.accounts.sessions import Caller
from fivefold_gateway.accounts.signing_in import create_or_promote, open_session
from fivefold_gateway.gateway import Gateway


async def by_id_token(
    gateway: Gateway, network: str, caller: Caller | None, token: str
) -> views.Session:
    if gateway.issuer is None:
        raise Refusal("not_found", "This site has no outside sign-in. Use POST /v1/sessions.")
    await gateway.limits.take("sign_ins", network)
    claims = await gateway.issuer.claims_in(token.strip())
    return await _sign_in(
        gateway,
        network=network,
        identity=_identity(claims["iss"], claims["sub"]),
        wishes=id_claims.public_names(claims),
        caller=caller,
        anonymous=id_claims.is_anonymous(claims),
    )


async def by_backend(gateway: Gateway, form: bodies.BackendSessionBody) -> views.Session:
    if not (external_id := form.external_id.strip()):
        raise invalid("external_id", "is empty")
    try:
        guest = await gateway.sessions.authenticate(form.guest_token) if form.guest_token else None
    except Refusal as refusal:
        if refusal.code != "unauthenticated":
            raise
        raise invalid("guest_token", "is not a valid token. Send the request without it") from None
    return await _sign_in(gateway, None, _identity("", external_id), [form.name or ""], guest)


def _identity(issuer: str, subject: str) -> str:
    return hashlib.sha256(f"{issuer} {subject}".encode(errors="surrogatepass")).hexdigest()


async def _sign_in(
    gateway: Gateway,
    network: str | None,
    identity: str,
    wishes: Sequence[str],
    caller: Caller | None,
    anonymous: bool = False,
) -> views.Session:
    wished, tries = _first_allowed(wishes), 0

    def same(account: Account) -> Account:
        if account.external != identity:
            raise Refusal("version_conflict", "The account has just been erased.")
        # An anonymous user who signs up with the provider keeps their identity there.
        return claimed(account) if account.guest else account

    def claimed(guest: Account) -> Account:
        if anonymous:
            return replace(guest, external=identity)
        name = f"{wished[:24]} {guest.id[:5]}" if tries else wished
        name = _first_allowed([name] if wished and tries < 2 else []) or f"Player {guest.id}"
        name = name if tries < 3 else f"{name} {tries}"
        return replace(guest, name=name, guest=False, external=identity)

    while True:
        known = await accounts.by_external(gateway.store, identity)
        try:
            if known:
                return await open_session(gateway, known.id, same)
            if anonymous and network is not None and not (caller and caller.account.guest):
                await gateway.limits.take("guests", network)
            return await create_or_promote(gateway, network, caller, claimed)
        except Refusal as refusal:
            # The store lets only one account have the identity, and the others then find it.
            if known or not await accounts.by_external(gateway.store, identity):
                if refusal.code not in ("name_taken", "version_conflict"):
                    raise
                tries += refusal.code == "name_taken"


def _first_allowed(wishes: Sequence[str]) -> str:
    for wish in wishes:
        # Cutting a long e-mail address short could take off the @ for which it is refused.
        if "@" not in spelling.fold(wish):
            with suppress(Refusal):
                return names.clean_name(wish.strip()[: names.MAX_NAME])
    return ""
