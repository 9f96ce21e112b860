"""The way to Redis, be it one server, a Sentinel group or a Cluster."""

from fivefold.store.link._address import shown_url
from fivefold.store.link._link import Link, Script
from fivefold.store.link._wire import Request, Wire

__all__ = ["Link", "Request", "Script", "Wire", "shown_url"]
