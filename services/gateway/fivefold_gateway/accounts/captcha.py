"""Six digits, drawn or spoken. Each captcha takes one answer, and expires."""

import base64
import re
import secrets
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fivefold.api.problems import Refusal, no_such
from fivefold.api.views import Captcha
from fivefold.store import keys
from fivefold.store.opening import Store
from fivefold_gateway.accounts.captcha_media import audio, images

LIFE_SECONDS = 600

# Drawn askew, 1 and 7 are too much alike.
_DIGITS = "02345689"
_ID = re.compile(r"[0-9a-f]{32}")


async def new(store: Store) -> Captcha:
    captcha, digits = secrets.token_hex(16), "".join(secrets.choice(_DIGITS) for _ in range(6))
    await _keep(store, captcha, digits, LIFE_SECONDS)
    image = base64.b64encode(await images().render(digits)).decode()
    return Captcha(captcha, f"data:image/png;base64,{image}", f"/v1/captcha/{captcha}/audio")


async def spoken(store: Store, captcha: str) -> bytes:
    digits, _ = await _read(store, captcha, "GET")
    if not digits:
        raise no_such("captcha")
    return await audio().render(digits)


@asynccontextmanager
async def answered(store: Store, captcha: str | None, answer: str | None) -> AsyncIterator[None]:
    """Checks and uses up a captcha, but gives it back if the block finds the name taken.

    Names are public anyway. Learning that an e-mail address is taken does cost a captcha.
    """
    captcha = (captcha or "").strip()
    digits, seconds_left = await _read(store, captcha, "GETDEL")
    typed = "".join(str(unicodedata.digit(c, c)) for c in answer or "" if not c.isspace())
    if not digits or typed != digits:
        raise Refusal(
            "captcha_failed", "The captcha is wrong, used or expired. GET /v1/captcha for another."
        )
    try:
        yield
    except Refusal as refusal:
        if refusal.code == "name_taken":
            await _keep(store, captcha, digits, max(seconds_left, 1))
        raise


async def _keep(store: Store, captcha: str, digits: str, seconds: int) -> None:
    key = keys.captcha(captcha)
    await store.connection.one(key, "SET", key, digits, "EX", seconds)


async def _read(store: Store, captcha: str, command: str) -> tuple[str, int]:
    """Returns a captcha's digits, and the seconds until it expires."""
    if not _ID.fullmatch(captcha):
        return "", 0
    key = keys.captcha(captcha)
    seconds = await store.connection.one(key, "TTL", key)
    return bytes(await store.connection.one(key, command, key) or b"").decode(), seconds
