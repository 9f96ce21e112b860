"""Requests and event streams."""

import asyncio
import string
from collections.abc import AsyncGenerator, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
import msgspec

from fivefold.api.problems import Problem, Refusal
from fivefold.client._retry import is_passing, pause_after

Query = Mapping[str, str | int | None]

# The gateway sends a heartbeat every 15 seconds.
_TIMEOUT = httpx.Timeout(15, read=40)


def is_local(url: str) -> bool:
    """A proxy from the environment cannot reach this machine's own server."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def refusal_of(problem: Problem) -> Refusal:
    return Refusal(problem.code, problem.detail, problem.retry_after)


class Http:
    def __init__(self, url: str, token: str | None) -> None:
        self.token = token
        self._url = url
        self._client = httpx.AsyncClient(
            base_url=url,
            timeout=_TIMEOUT,
            limits=httpx.Limits(max_connections=None),
            # Loading certificates takes long, and plain HTTP has no use for them.
            verify=url.startswith("https:"),
            trust_env=not is_local(url),
        )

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
            raise ConnectionError(f"Cannot reach {self._url}: {error!r}") from error
        _check(response)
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
                        _check(response)
                    async for last, data in _events(response):
                        failures = 0
                        yield last, data
                finally:
                    await response.aclose()
            except (httpx.TransportError, Refusal, OSError) as error:
                if isinstance(error, Refusal) and not is_passing(error):
                    raise
                trouble = error
            await asyncio.sleep(pause_after(trouble, failures))
            failures += 1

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


def _check(response: httpx.Response) -> None:
    if response.is_success:
        return
    try:
        problem = msgspec.json.decode(response.content, type=Problem)
    except msgspec.DecodeError:
        text = f"{response.url} answered {response.status_code}, but not as Fivefold does."
        if response.is_server_error:
            raise ConnectionError(text) from None
        raise Refusal("not_found", f"{text} Check the URL.") from None
    raise refusal_of(problem)
