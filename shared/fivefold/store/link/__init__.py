"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.link._address import shown_url
from fivefold.store.link._connection import SharedConnection
from fivefold.store.link._link import LEAST_RIGHTS, Link, Script, refusal_of
from fivefold.store.link._socket import Request, Socket, pack

__all__ = [
    "LEAST_RIGHTS",
    "Link",
    "Request",
    "Script",
    "SharedConnection",
    "Socket",
    "pack",
    "refusal_of",
    "shown_url",
]
