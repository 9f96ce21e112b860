"""Makes the HTTP clients that call other hosts."""

import ipaddress
import os
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from urllib.request import getproxies

import httpx

from fivefold import __version__

_THIS_HOST = ("localhost", "127.0.0.1", "::1")


def new_client(timeout: float | httpx.Timeout, base_url: str = "") -> httpx.AsyncClient:
    """Returns a client that uses `proxy_for` and `tls_context`, and follows no redirect.

    Making it never fails. A proxy that cannot be used fails each request that needs it, with an
    `httpx.TransportError`, as any trouble with TLS does.
    """
    return httpx.AsyncClient(
        base_url=base_url,
        timeout=timeout,
        headers={"User-Agent": f"Fivefold/{__version__}"},
        transport=_Transport(),
    )


def tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, which `SSL_CERT_FILE` and `SSL_CERT_DIR` can name."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context()
    # Python finds none on some systems, so the public ones that httpx brings are added.
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return context


def proxy_for(url: str | httpx.URL) -> str | None:
    """Returns the proxy that the environment names for an HTTP address. This host has none."""
    url, proxies = httpx.URL(url), getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    exempt = (*_THIS_HOST, *proxies.get("no", "").lower().replace(",", " ").split())
    if not proxy or any(_covers(entry, url) for entry in exempt):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _covers(entry: str, url: httpx.URL) -> bool:
    """An entry of `NO_PROXY` is `*`, a network, or a domain with an optional scheme and port."""
    with suppress(ValueError):
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(entry, strict=False)
    with suppress(httpx.InvalidURL, ValueError):
        named = httpx.URL(entry if "://" in entry else f"all://{entry}")
        domain = named.host.lstrip("*.")
        return (
            named.scheme in ("all", url.scheme)
            and named.port in (None, url.port or (443 if url.scheme == "https" else 80))
            and (named.host == "*" or f".{url.host}".endswith(f".{domain}"))
        )
    return False


class _Transport(httpx.AsyncBaseTransport):
    """Chooses the proxy for each request. httpx's own choice raises on `NO_PROXY=fd00::/8`."""

    def __init__(self) -> None:
        self._routes: dict[tuple[str, bytes], httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = (request.url.scheme, request.url.netloc)
        if origin not in self._routes:
            self._routes[origin] = _route_to(request.url)
        with _tls_errors_as(httpx.ConnectError):
            response = await self._routes[origin].handle_async_request(request)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Body(response.stream)
        return response

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _tls_errors_as(httpx.ReadError):
            async for chunk in self._stream:
                yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@contextmanager
def _tls_errors_as(kind: type[httpx.TransportError]) -> Iterator[None]:
    """httpx lets through those after the handshake, as when a server wants a client certificate."""
    try:
        yield
    except ssl.SSLError as error:
        raise kind(str(error)) from error


def _route_to(url: httpx.URL) -> httpx.AsyncHTTPTransport:
    proxy = proxy_for(url)
    try:
        is_secure = proxy and proxy.startswith("https:")
        return httpx.AsyncHTTPTransport(
            # Loading certificates takes long, and plain HTTP has no use for them.
            verify=url.scheme == "https" and tls_context(),
            proxy=proxy and httpx.Proxy(proxy, ssl_context=tls_context() if is_secure else None),
            limits=httpx.Limits(max_connections=None),
        )
    except (httpx.InvalidURL, ValueError):
        # The error's own text could show the proxy's user name.
        names = f"{url.scheme.upper()}_PROXY or ALL_PROXY"
        raise httpx.ProxyError(f"{names} must be an http, https or socks5 address.") from None
    except ImportError as error:
        raise httpx.ProxyError(str(error)) from error
