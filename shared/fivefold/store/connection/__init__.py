"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.connection._address import Node, shown_url
from fivefold.store.connection._connection import (
    LEAST_RIGHTS,
    Connection,
    Quorum,
    Script,
    refusal_of,
)
from fivefold.store.connection._info import Replica, info_in, replicas_in
from fivefold.store.connection._pipeline import Pipeline
from fivefold.store.connection._socket import Request, Socket, pack
from fivefold.store.connection._witnesses import missing_are_dead

__all__ = [
    "LEAST_RIGHTS",
    "Connection",
    "Node",
    "Pipeline",
    "Quorum",
    "Replica",
    "Request",
    "Script",
    "Socket",
    "info_in",
    "missing_are_dead",
    "pack",
    "refusal_of",
    "replicas_in",
    "shown_url",
]
