"""Argon2id, off the event loop."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from fivefold.api.bodies import invalid
from fivefold_gateway.offload import offload

MIN_PASSWORD, MAX_PASSWORD = 8, 256

_HASHER = PasswordHasher()


def check_new(password: str) -> None:
    if not MIN_PASSWORD <= len(_normal(password)) <= MAX_PASSWORD:
        raise invalid("password", f"must have {MIN_PASSWORD} to {MAX_PASSWORD} characters")


async def hashed(password: str) -> str:
    return await offload(_HASHER.hash, _normal(password))


async def matches(stored: str | None, password: str) -> bool:
    """It takes as long with no stored hash, so its time does not tell who has an account."""

    def verify(text: str) -> bool:
        try:
            return _HASHER.verify(stored or _decoy(), text)
        except (VerificationError, InvalidHashError):
            return False

    return await offload(verify, _normal(password))


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_bytes())


def _normal(password: str) -> str:
    """Keyboards differ in how they compose the same letters."""
    return unicodedata.normalize("NFKC", password)
