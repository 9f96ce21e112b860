"""Calls to other hosts."""

import httpx

from fivefold import __version__

_THIS_HOST = ("localhost", "127.0.0.1", "[::1]")


def new_client(timeout: float) -> httpx.AsyncClient:
    """It follows no redirect. Proxy variables apply, except to this host."""
    return httpx.AsyncClient(
        timeout=timeout,
        headers={"User-Agent": f"Fivefold/{__version__}"},
        mounts={f"all://{host}": None for host in _THIS_HOST},
    )
