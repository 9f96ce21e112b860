#!/usr/bin/env python3
"""The image's health check: `probe URL` exits 0 if the URL answers with success, and 1 if not."""

import sys
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener


def main(url: str) -> None:
    # Docker may hand a container the host's HTTP_PROXY, which cannot reach this loopback.
    direct = build_opener(ProxyHandler({}))
    try:
        direct.open(url, timeout=4).close()
    except (OSError, HTTPException) as error:
        sys.exit(f"{url}: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
