"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.link._address import Node, shown_url
from fivefold.store.link._connection import SharedConnection
from fivefold.store.link._info import Replica, info_in, replicas_in
from fivefold.store.link._link import LEAST_RIGHTS, Link, Quorum, Script, refusal_of
from fivefold.store.link._socket import Request, Socket, pack
from fivefold.store.link._witnesses import missing_are_dead

__all__ = [
    "LEAST_RIGHTS",
    "Link",
    "Node",
    "Quorum",
    "Replica",
    "Request",
    "Script",
    "SharedConnection",
    "Socket",
    "info_in",
    "missing_are_dead",
    "pack",
    "refusal_of",
    "replicas_in",
    "shown_url",
]
