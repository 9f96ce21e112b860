"""Checks the ID tokens of one OpenID Connect provider, with the keys that it publishes."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import httpx
import structlog

from fivefold.api.problems import Refusal
from fivefold.runtime.web import new_client

_ALGORITHMS = [
    *(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_DISCOVERY = "/.well-known/openid-configuration"
# Entra's shared endpoints publish this in place of the tenant, which each token names in `tid`.
_ANY_TENANT = "{tenantid}"
_KEYS_FRESH_SECONDS = 600
_AFTER_FAILURE_SECONDS = 60
_BETWEEN_FETCHES = 1.0
_TIMEOUT_SECONDS = 5
_CLOCK_DOUBT_SECONDS = 5

log = structlog.get_logger()


class Issuer:
    def __init__(self, url: str, audiences: Sequence[str]) -> None:
        self._url = url.rstrip("/").removesuffix(_DISCOVERY)
        self._audiences = audiences
        self._published = self._url
        """The issuer that the discovery document names, which may differ from its address."""
        self._keys: list[dict[str, Any]] = []
        self._fetch_lock = asyncio.Lock()
        self._tried_at = self._fetched_at = float("-inf")

    async def claims_in(self, token: str) -> dict[str, Any]:
        """Returns a token's claims, with `iss` in one spelling, however the token has it.

        Raises `Refusal` unless the provider signed the token for this site and it is still valid.
        """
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
        """Says whether to fetch the keys again. It waits after a failure, to keep sign-ins fast."""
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
                    audience=self._audiences,
                    leeway=_CLOCK_DOUBT_SECONDS,
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
                continue
            is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
            if is_shared and "azp" in claims and claims["azp"] not in self._audiences:
                raise jwt.InvalidAudienceError("it was issued to another client")
            if not claims["sub"]:
                raise jwt.InvalidTokenError("it names nobody")
            return claims | {"iss": self._issuer_of(claims, key)}
        raise jwt.InvalidSignatureError("none of the provider's keys has signed it")

    def _issuer_of(self, claims: dict[str, Any], key: dict[str, Any]) -> str:
        import jwt

        def of_tenant(issuer: str) -> str:
            return issuer.replace(_ANY_TENANT, str(claims.get("tid"))).rstrip("/")

        issuer = of_tenant(self._published)
        # Google leaves the scheme out of some tokens.
        if claims["iss"] not in (issuer, f"{issuer}/", issuer.partition("://")[2]):
            raise jwt.InvalidIssuerError(f"its issuer is not {issuer}")
        # Among the keys that tenants share, some are for one tenant only.
        if _ANY_TENANT in self._published and of_tenant(str(key.get("issuer", issuer))) != issuer:
            raise jwt.InvalidIssuerError("its key belongs to another tenant")
        return issuer

    def _keys_for(self, header: dict[str, Any]) -> list[dict[str, Any]]:
        wanted = {"kid": header.get("kid"), "alg": header["alg"], "use": "sig"}
        return [
            key
            for key in self._keys
            if all(value is None or key.get(name, value) == value for name, value in wanted.items())
        ]

    async def _fetch(self, asked_at: float, header: dict[str, Any]) -> None:
        """Fetches the keys once for all who wait, so made-up tokens cannot flood the provider."""
        async with self._fetch_lock:
            if self._tried_at < asked_at:
                await asyncio.sleep(self._tried_at + _BETWEEN_FETCHES - time.monotonic())
                try:
                    self._published, self._keys = await self._download()
                    self._fetched_at = time.monotonic()
                except (
                    httpx.HTTPError,
                    httpx.InvalidURL,
                    ValueError,
                    LookupError,
                    TypeError,
                ) as error:
                    reason = f"{type(error).__name__}: {error}"
                    log.error("cannot fetch the provider's keys", issuer=self._url, reason=reason)
                self._tried_at = time.monotonic()
        # While it is down, the keys that are known go on working.
        if self._fetched_at < asked_at and not self._keys_for(header):
            raise Refusal("unavailable", "The sign-in provider cannot be reached. Try again.", 5)

    async def _download(self) -> tuple[str, list[dict[str, Any]]]:
        """Returns the provider's issuer and its public keys."""
        async with new_client(_TIMEOUT_SECONDS) as web:
            reply = await web.get(self._url + _DISCOVERY)
            discovered = reply.raise_for_status().json()
            issuer = discovered["issuer"]
            # An empty one would share its identities with the backends' `external_id`.
            if not (isinstance(issuer, str) and httpx.URL(issuer).host):
                raise ValueError(f"the provider's issuer is {issuer!r}, which is no URL")
            keys = (await web.get(discovered["jwks_uri"])).raise_for_status().json()["keys"]
            return issuer, [key for key in map(dict, keys) if key.get("kty") != "oct"]
