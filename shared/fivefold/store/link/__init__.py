"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.link._address import shown_url
from fivefold.store.link._connection import Request, SharedConnection, ask_run_id
from fivefold.store.link._link import LEAST_RIGHTS, Link, Script, refusal_of

__all__ = [
    "LEAST_RIGHTS",
    "Link",
    "Request",
    "Script",
    "SharedConnection",
    "ask_run_id",
    "refusal_of",
    "shown_url",
]
