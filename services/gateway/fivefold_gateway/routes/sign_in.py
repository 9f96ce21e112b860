"""The ways to get a token: as a guest, by registering, by signing in, by a password reset."""

import hmac
import secrets
from collections.abc import Callable

from litestar import Response, Router, get, post
from litestar.params import FromPath
from msgspec.structs import replace

from fivefold import ids
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.players import accounts, names, spelling
from fivefold.players.accounts import Account
from fivefold_gateway.accounts import captcha, passwords
from fivefold_gateway.accounts.mail import RESET_LIFE_MS
from fivefold_gateway.accounts.sessions import unauthenticated
from fivefold_gateway.http.call import Call, maybe_signed_in

_NOT_STORED = {"Cache-Control": "no-store"}


@post("/guests")
async def join_as_guest(request: Call) -> views.Session:
    """A new guest. The token is all that a guest has, so keep it."""
    await request.gateway.limits.take("guests", request.network)
    return await _create(request, lambda guest: guest)


@get("/captcha")
async def new_captcha(request: Call) -> views.Captcha:
    """Six digits to type when registering. It takes one answer, within ten minutes."""
    await request.gateway.limits.take("captchas", request.network)
    return await captcha.new(request.gateway.store)


@get("/captcha/{id:str}/audio", media_type="audio/wav")
async def captcha_audio(request: Call, id: FromPath[str]) -> Response[bytes]:
    """The same digits, spoken in English."""
    await request.gateway.limits.take("captchas", request.network)
    return Response(await captcha.spoken(request.gateway.store, id), media_type="audio/wav")


@post("/players", guards=[maybe_signed_in], response_headers=_NOT_STORED)
async def register(request: Call, data: bodies.RegisterBody) -> views.Session:
    """A new account. With a guest's token, that guest becomes the account."""
    gateway, caller = request.gateway, request.caller
    name, email = names.clean_name(data.name), names.clean_email(data.email)
    passwords.check_new(data.password)
    await gateway.limits.take("registrations", request.network)
    if gateway.settings.captcha:
        await captcha.check(gateway.store, data.captcha_id, data.captcha_answer)
    hashed = await passwords.hashed(data.password)

    def registered(guest: Account) -> Account:
        return replace(guest, name=name, email=email, password=hashed, guest=False)

    if caller is None or not caller.account.guest:
        return await _create(request, registered)

    def promoted(guest: Account) -> Account:
        if not (guest.guest and guest.admits(caller.session)):
            raise unauthenticated()
        return registered(guest)

    return await _sign_in(request, caller.account.id, promoted)


@post("/sessions")
async def sign_in(request: Call, data: bodies.SignInBody) -> views.Session:
    """Signs in by name or e-mail address."""
    gateway = request.gateway
    await gateway.limits.take("sign_ins", request.network)
    account = await accounts.by_login(gateway.store, data.login)
    await gateway.limits.take(
        "sign_ins", account.id if account else spelling.fold_login(data.login)
    )
    wrong = Refusal("unauthenticated", "The login or the password is wrong. Check both.")
    stored = account.password if account else None
    if not await passwords.matches(stored, data.password) or not account:
        raise wrong

    def unchanged(latest: Account) -> Account:
        if latest.password != account.password:
            raise wrong
        return latest

    return await _sign_in(request, account.id, unchanged)


@post("/password-resets", status_code=202)
async def ask_for_reset(request: Call, data: bodies.ResetRequestBody) -> views.Health:
    """E-mails a reset link. The reply is the same whether or not there is such an account."""
    gateway = request.gateway
    if gateway.mailer is None:
        raise Refusal("not_found", "This site sends no e-mail. Ask its operator for a reset.")
    await gateway.limits.take("resets", request.network)
    account = await accounts.by_login(gateway.store, data.login)
    await gateway.limits.take("resets", account.id if account else spelling.fold_login(data.login))
    if account and account.email and not account.hidden:
        code = accounts.new_secret(account.id)
        reset = (accounts.secret_hash(code), gateway.store.clock.now() + RESET_LIFE_MS)
        await accounts.change(
            gateway.store, account.id, lambda old: old if old.hidden else replace(old, reset=reset)
        )
        gateway.mailer.send_reset(account, code, data.language)
    return views.Health("accepted")


@post("/password-resets/confirm")
async def reset_password(request: Call, data: bodies.ResetBody) -> views.Session:
    """Sets a new password with the code from the link, and ends all other sessions."""
    store, code = request.gateway.store, data.code.strip()
    passwords.check_new(data.password)
    await request.gateway.limits.take("sign_ins", request.network)

    def holder(account: Account | None) -> Account:
        digest, expires = (account and account.reset) or (b"", 0)
        fits = hmac.compare_digest(digest, accounts.secret_hash(code))
        if not (account and fits and store.clock.now() < expires):
            raise invalid("code", "is wrong, used or expired; ask for a new link")
        return account

    player = holder(await accounts.by_secret(store, code)).id
    hashed = await passwords.hashed(data.password)
    return await _sign_in(
        request, player, lambda old: replace(holder(old), password=hashed, sessions=(), reset=None)
    )


async def _create(request: Call, edit: Callable[[Account], Account]) -> views.Session:
    store = request.gateway.store
    if request.gateway.vitals.nearly_full:
        raise Refusal("unavailable", "The store is nearly full, so it takes no new players.", 60)
    while True:
        player = ids.player_id(secrets.token_bytes(10))
        token = accounts.new_secret(player)
        guest = Account(player, names.guest_name(player), store.clock.now(), guest=True)
        account = edit(guest).signed_in(token)
        if await accounts.create(store, account):
            return views.Session(token, account.player)


async def _sign_in(request: Call, player: str, edit: Callable[[Account], Account]) -> views.Session:
    token = accounts.new_secret(player)

    def admit(old: Account) -> Account:
        new = edit(old)
        if new.banned:
            raise Refusal("blocked", "This account is banned. Ask the site's operator.")
        return new.signed_in(token)

    account = await accounts.change(request.gateway.store, player, admit)
    request.gateway.sessions.enforce(account)
    return views.Session(token, account.player)


ROUTES = Router(
    "/v1",
    route_handlers=[
        *(join_as_guest, new_captcha, captcha_audio, sign_in),
        *(ask_for_reset, reset_password),
    ],
    response_headers=_NOT_STORED,
    tags=["accounts"],
)
