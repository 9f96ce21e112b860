"""Checks the ID tokens of one OpenID Connect provider, with the keys that it publishes."""

import asyncio
import time
from typing import Any

import httpx
import structlog

from fivefold.api.problems import Refusal
from fivefold.runtime.web import new_client

_ALGORITHMS = [
    *(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_KEYS_FRESH_SECONDS = 600
_AFTER_FAILURE_SECONDS = 60
_BETWEEN_FETCHES = 1.0
_TIMEOUT_SECONDS = 5
_CLOCK_DOUBT_SECONDS = 5

log = structlog.get_logger()


class Issuer:
    def __init__(self, url: str, audience: str) -> None:
        self.url = url.rstrip("/")
        self._audience = audience
        self._keys: list[dict[str, Any]] = []
        self._turn = asyncio.Lock()
        self._tried_at = self._fetched_at = float("-inf")

    async def claims_in(self, token: str) -> dict[str, Any]:
        """Raises `Refusal` unless the provider has signed it, for this site, and it is alive."""
        # It brings the cryptography package, which most sites never need.
        import jwt

        asked_at = time.monotonic()
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in _ALGORITHMS:
                raise jwt.InvalidAlgorithmError("it is not signed with a public key")
            if self._is_stale(asked_at) or not self._keys_for(header):
                await self._fetch(asked_at, header)
            try:
                return self._decode(token, header)
            except jwt.InvalidSignatureError:
                # The provider may have put a new key under the old name.
                await self._fetch(asked_at, header)
                return self._decode(token, header)
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            detail = f"The ID token is refused: {str(error)[:100]}. Get a new one."
            raise Refusal("unauthenticated", detail) from None

    def _is_stale(self, now: float) -> bool:
        """A provider that hangs must not delay each sign-in."""
        is_old = now - self._fetched_at > _KEYS_FRESH_SECONDS
        return is_old and now - self._tried_at > _AFTER_FAILURE_SECONDS

    def _decode(self, token: str, header: dict[str, Any]) -> dict[str, Any]:
        import jwt

        for key in self._keys_for(header):
            try:
                claims = jwt.decode(
                    token,
                    jwt.PyJWK(key, header["alg"]),
                    [header["alg"]],
                    {"require": ["exp", "iss", "aud", "sub"], "verify_iat": False},
                    audience=self._audience,
                    issuer=[self.url, f"{self.url}/"],
                    leeway=_CLOCK_DOUBT_SECONDS,
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
                continue
            is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
            if is_shared and claims.get("azp", self._audience) != self._audience:
                raise jwt.InvalidAudienceError("it was issued to another client")
            if not claims["sub"]:
                raise jwt.InvalidTokenError("it names nobody")
            return claims
        raise jwt.InvalidSignatureError("none of the provider's keys has signed it")

    def _keys_for(self, header: dict[str, Any]) -> list[dict[str, Any]]:
        wanted = {"kid": header.get("kid"), "alg": header["alg"], "use": "sig"}
        return [
            key
            for key in self._keys
            if all(value is None or key.get(name, value) == value for name, value in wanted.items())
        ]

    async def _fetch(self, asked_at: float, header: dict[str, Any]) -> None:
        """Those who wait share one fetch, so made-up tokens cannot flood the provider."""
        async with self._turn:
            if self._tried_at < asked_at:
                await asyncio.sleep(self._tried_at + _BETWEEN_FETCHES - time.monotonic())
                try:
                    self._keys, self._fetched_at = await self._download(), time.monotonic()
                except (
                    httpx.HTTPError,
                    httpx.InvalidURL,
                    ValueError,
                    LookupError,
                    TypeError,
                ) as error:
                    reason = f"{type(error).__name__}: {error}"
                    log.error("cannot fetch the provider's keys", issuer=self.url, reason=reason)
                self._tried_at = time.monotonic()
        # While it is down, the keys that are known go on working.
        if self._fetched_at < asked_at and not self._keys_for(header):
            raise Refusal("unavailable", "The sign-in provider cannot be reached. Try again.", 5)

    async def _download(self) -> list[dict[str, Any]]:
        async with new_client(_TIMEOUT_SECONDS) as web:
            reply = await web.get(f"{self.url}/.well-known/openid-configuration")
            discovered = reply.raise_for_status().json()
            if discovered["issuer"] not in (self.url, f"{self.url}/"):
                raise ValueError(f"the provider calls itself {discovered['issuer']}")
            keys = (await web.get(discovered["jwks_uri"])).raise_for_status().json()["keys"]
            return [key for key in map(dict, keys) if key.get("kty") != "oct"]
