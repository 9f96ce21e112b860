"""The ways to get a token: as a guest, by registering, by signing in, by a password reset."""

from typing import Annotated
from urllib.parse import quote

from litestar import Response, Router, get, post
from litestar.params import FromPath, PathParameter
from litestar.response.base import ASGIResponse

from fivefold.api import bodies, views
from fivefold_gateway.accounts import addresses, backend, captcha, external, reminders, signing_in
from fivefold_gateway.http.call import Call, Id, maybe_signed_in, signed_in

_NOT_STORED = {"Cache-Control": "no-store"}


@post("/guests")
async def join_as_guest(request: Call) -> views.Session:
    """A new guest. The token is all that a guest has, so keep it."""
    return await signing_in.join_as_guest(request.gateway, request.network)


@get("/captcha")
async def new_captcha(request: Call) -> views.Captcha:
    """Six digits to type when registering. It takes one answer, within ten minutes."""
    await request.gateway.limits.take("captchas", request.network)
    return await captcha.new(request.gateway.store)


@get("/captcha/{id:str}/audio", media_type="audio/wav")
async def captcha_audio(request: Call, id: Id) -> Response[bytes]:
    """The same digits, spoken in English."""
    await request.gateway.limits.take("captchas", request.network)
    return Response(await captcha.spoken(request.gateway.store, id), media_type="audio/wav")


@post("/players", guards=[maybe_signed_in], response_headers=_NOT_STORED)
async def register(request: Call, data: bodies.RegisterBody) -> views.Session:
    """A new account. With a guest's token, that guest becomes the account."""
    return await signing_in.register(request.gateway, request.network, request.caller, data)


@post("/sessions")
async def sign_in(request: Call, data: bodies.SignInBody) -> views.Session:
    """Signs in by name or e-mail address."""
    return await signing_in.sign_in(request.gateway, request.network, data.login, data.password)


@post("/sessions/external", guards=[maybe_signed_in])
async def sign_in_external(request: Call, data: bodies.IdTokenBody) -> views.Session:
    """Signs in with an OpenID Connect ID token. A guest who is new there becomes the account."""
    return await external.by_id_token(request.gateway, request.network, request.caller, data.token)


@post("/sessions/link")
async def sign_in_by_link(request: Call, data: bodies.CodeBody) -> views.Session:
    """Signs in with the code of a link that a backend has asked for. It works once."""
    return await backend.open_link(request.gateway, request.network, data.code)


@post("/password-resets", status_code=202)
async def ask_for_reset(request: Call, data: bodies.ResetRequestBody) -> views.Health:
    """E-mails a reset link. The reply is the same whether or not there is such an account."""
    await signing_in.ask_for_reset(request.gateway, request.network, data)
    return views.Health("accepted")


@post("/password-resets/check", status_code=200)
async def check_reset(request: Call, data: bodies.CodeBody) -> views.Player:
    """Whose password a reset link would set. It does not use the link up."""
    return await signing_in.check_reset(request.gateway, request.network, data.code)


@post("/password-resets/confirm")
async def reset_password(request: Call, data: bodies.ResetBody) -> views.Session:
    """Sets a new password with the code from the link, and ends all other sessions."""
    return await signing_in.reset_password(
        request.gateway, request.network, data.code, data.password
    )


@post("/email-confirmations", status_code=202, guards=[signed_in])
async def ask_for_confirmation(request: Call, data: bodies.ConfirmationRequestBody) -> views.Health:
    """E-mails a new link to your unconfirmed address, if you have one. The old link dies."""
    await addresses.ask_for_link(request.gateway, request.network, request.user, data.language)
    return views.Health("accepted")


@post("/email-confirmations/confirm", status_code=200)
async def confirm_email(request: Call, data: bodies.CodeBody) -> views.Player:
    """Confirms an address with the code from its link. Sending it again is harmless."""
    return await addresses.confirm(request.gateway, request.network, data.code)


@post("/unsubscribe/{code:str}", status_code=200)
async def unsubscribe(
    request: Call, code: Annotated[str, PathParameter(description="The code in a reminder's link.")]
) -> views.Health:
    """Stops reminders, with the code from one of them. Mail programs send this (RFC 8058)."""
    await reminders.unsubscribe(request.gateway, code)
    return views.Health("unsubscribed")


@get("/unsubscribe/{code:str}", include_in_schema=False)
async def open_unsubscribe_page(code: FromPath[str]) -> ASGIResponse:
    return ASGIResponse(status_code=302, headers={"Location": f"/#/unsubscribe/{quote(code)}"})


ROUTES = Router(
    "/v1",
    route_handlers=[
        join_as_guest,
        new_captcha,
        captcha_audio,
        sign_in,
        sign_in_external,
        sign_in_by_link,
        unsubscribe,
        open_unsubscribe_page,
        ask_for_reset,
        check_reset,
        reset_password,
        ask_for_confirmation,
        confirm_email,
    ],
    response_headers=_NOT_STORED,
    tags=["accounts"],
)
