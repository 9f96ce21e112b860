"""A whole `fivefold up`, on any kind of store."""

import os
from contextlib import contextmanager
from functools import partial

from tests.support.groups import GROUPS
from tests.support.processes import Service, fivefold_json
from tests.support.tables import share_tables
from tests.support.tools import tool

STORES = ("embedded", "valkey", "redis-7.0", *GROUPS)
CHOSEN_STORE = os.environ.get("FIVEFOLD_TEST_STORE", "embedded")


@contextmanager
def store_of(store, folder):
    """The flags for a store of this kind, and a Cluster's or Sentinel's group with TLS."""
    assert store in STORES, f"FIVEFOLD_TEST_STORE is {store!r}, which is none of {STORES}"
    if store in GROUPS:
        with GROUPS[store](folder / store, secure=True) as group:
            yield ["--redis-url", group.url], group
    else:
        yield [] if store == "embedded" else ["--redis-server", tool(store)], None


@contextmanager
def site_on(store, folder):
    """`site.data` is its folder, and `site.store` are the options that name its store."""
    with store_of(store, folder) as (flags, group):
        data = share_tables(folder / "data")
        options = ["--data", data, *flags]
        site = Service(folder, "up", *options, "--delivery", "on")
        site.data, site.group, site.store = data, group, options
        site.settle = partial(fivefold_json, "status", "--wait", *options)
        try:
            yield site.start()
        finally:
            site.stop()
