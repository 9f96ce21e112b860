"""Requests and event streams."""

import asyncio
import math
import re
import string
import time
from collections.abc import AsyncGenerator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from fivefold.api.problems import Problem, Refusal
from fivefold.client._retry import WrongServer, is_passing, pause_after
from fivefold.runtime.web import new_client

Query = Mapping[str, str | int | None]

# The gateway sends a heartbeat every 15 seconds.
_TIMEOUT = httpx.Timeout(15, read=40)
_LONGEST_WAIT_SECONDS = 3600


def refusal_of(problem: Problem) -> Refusal:
    return Refusal(problem.code, problem.detail, problem.retry_after)


def shown(url: object) -> str:
    """A URL for a message, without the name and password that a proxy may need."""
    return re.sub(r"(?<=://)[^/]*@", "", str(url), count=1)


def limited_by_proxy(url: object, retry_after: str) -> Refusal:
    """The refusal for a 429 that is not Fivefold's. `retry_after` is in seconds, or a date."""
    try:
        if retry_after.isdecimal():
            seconds: float = int(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        seconds = 0
    wait = min(math.ceil(seconds), _LONGEST_WAIT_SECONDS) if seconds > 0 else None
    return Refusal("rate_limited", f"{shown(url)} answered 429, but not as Fivefold does.", wait)


class Http:
    def __init__(self, url: str, token: str | None) -> None:
        self.token = token
        self._url = url
        self._client = new_client(_TIMEOUT, base_url=url)
        self._has_reached_fivefold = False

    async def close(self) -> None:
        await self._client.aclose()

    async def request(
        self, method: str, path: str, query: Query, body: Any = None, key: str | None = None
    ) -> bytes:
        request = self._build(method, path, query, body)
        if key:
            # A key may be any text, but a header may not.
            request.headers["Idempotency-Key"] = quote(key, safe=string.punctuation)
        try:
            response = await self._client.send(request)
        except httpx.TransportError as error:
            raise ConnectionError(f"Cannot reach {shown(self._url)}: {error!r}") from error
        if not response.is_success:
            raise self._error_in(response)
        try:
            msgspec.json.decode(response.content or b"null", type=msgspec.Raw)
        except msgspec.DecodeError:
            raise self._strange(response) from None
        self._has_reached_fivefold = True
        return response.content

    async def stream(self, path: str, query: Query) -> AsyncGenerator[tuple[str, str], None]:
        """Each event's id and data. It reconnects for as long as it takes."""
        last, failures = "", 0
        while True:
            trouble: Exception | None = None
            request = self._build("GET", path, query)
            if last:
                request.headers["Last-Event-ID"] = last
            try:
                response = await self._client.send(request, stream=True)
                try:
                    if response.status_code == 204:
                        return
                    if response.status_code != 200:
                        await response.aread()
                        raise self._error_in(response)
                    if re.search("html|json", response.headers.get("Content-Type", "")):
                        raise self._strange(response)
                    self._has_reached_fivefold = True
                    async for last, data in _events(response):
                        failures = 0
                        yield last, data
                finally:
                    await response.aclose()
            except (httpx.TransportError, Refusal, OSError) as error:
                if not (isinstance(error, httpx.TransportError) or is_passing(error)):
                    raise
                trouble = error
            await asyncio.sleep(pause_after(trouble, failures))
            failures += 1

    def _error_in(self, response: httpx.Response) -> Exception:
        try:
            problem = msgspec.json.decode(response.content, type=Problem)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return self._strange(response)
        self._has_reached_fivefold = True
        return refusal_of(problem)

    def _strange(self, response: httpx.Response) -> Exception:
        """The error for a reply that is not Fivefold's, such as a proxy's."""
        if response.status_code == 429:
            return limited_by_proxy(response.url, response.headers.get("Retry-After", ""))
        text = f"{shown(response.url)} answered {response.status_code}, but not as Fivefold does."
        if response.is_server_error or response.status_code == 408 or self._has_reached_fivefold:
            return ConnectionError(text)
        return WrongServer(f"{text} Check the URL.")

    def _build(self, method: str, path: str, query: Query, body: Any = None) -> httpx.Request:
        params = {name: value for name, value in query.items() if value is not None}
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self._client.build_request(method, path, params=params, json=body, headers=headers)


async def _events(response: httpx.Response) -> AsyncGenerator[tuple[str, str], None]:
    fields: dict[str, str] = {}
    async for line in response.aiter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield fields.get("id", ""), fields.pop("data")
