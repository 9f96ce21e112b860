"""Argon2id, off the event loop."""

import asyncio
import secrets
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from fivefold.api.problems import invalid
from fivefold.features.players import old_passwords
from fivefold.runtime.tasks import per_loop
from fivefold_gateway.offload import JobQueue
from fivefold_gateway.pacing import give_way

T = TypeVar("T")

MIN_PASSWORD, MAX_PASSWORD = 8, 256

_HASHER = PasswordHasher()
_HASH_SECONDS = 0.3
_WORKERS = 2
_queue = per_loop(lambda: JobQueue(_WORKERS))
# Threads will do, because Argon2 and bcrypt let go of the interpreter's lock.
_THREADS = ThreadPoolExecutor(_WORKERS, "passwords")


def check_new(password: str) -> None:
    if not MIN_PASSWORD <= len(_normal(password)) <= MAX_PASSWORD:
        raise invalid("password", f"must have {MIN_PASSWORD} to {MAX_PASSWORD} characters")


async def hashed(password: str) -> str:
    return await _offload(_HASHER.hash, _normal(password))


async def matches(stored: str | None, password: str) -> bool:
    """Checks a password. It takes as long with no stored hash, so its time reveals no account."""

    def verify(text: str) -> bool:
        try:
            return _HASHER.verify(stored or _decoy(), text)
        except (VerificationError, InvalidHashError):
            return False

    if stored and old_passwords.is_old(stored):
        return await _offload(partial(old_passwords.verify, stored), password)
    return await _offload(verify, _normal(password))


async def _offload(work: Callable[[str], T], password: str) -> T:
    async with _queue().turn():
        give_way(_HASH_SECONDS)
        return await asyncio.get_running_loop().run_in_executor(_THREADS, work, password)


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_bytes())


def _normal(password: str) -> str:
    """Normalises a password, since keyboards compose the same letters in different ways."""
    return unicodedata.normalize("NFKC", password)
