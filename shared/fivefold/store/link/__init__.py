"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.link._address import shown_url
from fivefold.store.link._link import LEAST_RIGHTS, Link, Script, refusal_of
from fivefold.store.link._wire import Request, Wire, ask_run_id

__all__ = [
    "LEAST_RIGHTS",
    "Link",
    "Request",
    "Script",
    "Wire",
    "ask_run_id",
    "refusal_of",
    "shown_url",
]
