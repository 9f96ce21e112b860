"""What a store's URL says."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio.connection import Connection as RedisConnection
from redis.asyncio.connection import parse_url

from fivefold.store.errors import StoreError

Node = tuple[str, int]
"""A host and port, or a socket's path and 0."""

_SCHEME = re.compile(r"(rediss?|valkeys?|unix)(?:\+(cluster|sentinel))?")
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_FORMS = (
    "redis://HOST:PORT/DB, unix:///PATH, redis+cluster://HOST:PORT,HOST:PORT"
    " or redis+sentinel://HOST:PORT,HOST:PORT/NAME (rediss for TLS)"
)


@dataclass(frozen=True)
class Address:
    nodes: list[Node]
    options: dict[str, Any]
    template: str
    """A plain redis-py URL with the same options, and NUL in place of the host and port."""
    primary_name: str | None = None
    """Set when `nodes` are Sentinels."""
    sentinel_options: dict[str, Any] | None = None

    @property
    def uses_tls(self) -> bool:
        return self.template.startswith("rediss:")

    @property
    def database(self) -> int:
        return int(self.options.get("db", 0))

    def url_of(self, node: Node) -> str:
        """Returns a URL for a library that makes its own connections."""
        host = f"[{node[0]}]" if ":" in node[0] else node[0]
        return self.template.replace("\0", f"{host}:{node[1]}")

    def connection(self, node: Node, *, sentinel: bool = False) -> RedisConnection:
        options = self.options | (self.sentinel_options or {}) if sentinel else dict(self.options)
        place = {"host": node[0], "port": node[1]} if node[1] else {"path": node[0]}
        make: type[RedisConnection] = options.pop("connection_class", RedisConnection)
        # Replies are read raw, so their shape must not follow redis-py's default protocol.
        fixed = {"protocol": 2, "socket_timeout": None, "decode_responses": False}
        return make(**options | place | fixed)


def parse(url: str) -> Address:
    try:
        address = _parse(url.strip())
        address.connection(address.nodes[0])
    except (ValueError, TypeError, KeyError) as error:
        # The cause may quote the URL, and with it a password.
        cause = f" ({error})" if isinstance(error, TypeError) else ""
        raise StoreError(
            f"Cannot read the store's URL{cause}. Write {_FORMS}, and percent-encode a password."
        ) from None
    for name in _TLS_FILES:
        if name in address.options and not os.access(address.options[name], os.R_OK):
            raise StoreError(f"Cannot read {address.options[name]}, the {name} of the store's URL.")
    return address


def shown_url(url: str) -> str:
    """The URL without its credentials."""
    return re.sub(r"//.*@", "//", url.strip().partition("?")[0])


def _parse(url: str) -> Address:
    written, _, rest = url.partition("://")
    match = _SCHEME.fullmatch(written.lower())
    if not match:
        raise ValueError(written)
    scheme, kind = match[1].replace("valkey", "redis"), match[2]
    if scheme == "unix":
        options: dict[str, Any] = dict(parse_url(f"unix://{rest}"))
        return Address([(options.pop("path"), 0)], options, _plain(f"unix://{rest}"))

    place, _, query = rest.partition("?")
    authority, _, path = place.partition("/")
    credentials, at, hosts = authority.rpartition("@")
    parts = [urlsplit(f"//{host.strip()}") for host in hosts.split(",")]
    port = 26379 if kind == "sentinel" else 6379
    nodes = [(part.hostname or "localhost", part.port or port) for part in parts]
    name, database = path.partition("/")[::2] if kind == "sentinel" else (None, path)
    # An @ in the path, or in the name of an option, ends a password with a bare / or ? in it.
    if "@" in path or any("@" in option.partition("=")[0] for option in query.split("&")):
        raise ValueError(path)
    if name == "" or (database and not database.isdecimal()):
        raise ValueError(path)
    options = dict(parse_url(f"{scheme}://{credentials}{at}host/{database}?{query}"))
    del options["host"]
    sentinel = {
        "db": 0,
        "username": options.pop("sentinel_username", None),
        "password": options.pop("sentinel_password", None),
    }
    template = _plain(f"{scheme}://{credentials}{at}\0/{database}?{query}")
    return Address(nodes, options, template, name, sentinel)


def _plain(url: str) -> str:
    place, _, query = url.partition("?")
    kept = [
        one for one in query.split("&") if one and not one.startswith(("sentinel_", "protocol"))
    ]
    return f"{place}?{'&'.join([*kept, 'protocol=2'])}"
