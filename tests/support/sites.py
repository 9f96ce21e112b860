"""A whole `fivefold up`, on any kind of store."""

import os
from contextlib import ExitStack, contextmanager

from tests.support.groups import GROUPS
from tests.support.processes import Service
from tests.support.tables import share_tables
from tests.support.tools import tool

STORES = ("embedded", "valkey", "redis-7.0", *GROUPS)
CHOSEN_STORE = os.environ.get("FIVEFOLD_TEST_STORE", "embedded")


@contextmanager
def site_on(store, folder):
    """`site.data` is its folder, and `site.store` are the options that name its store.

    On a Cluster or Sentinel, `site.group` has TLS and passwords.
    """
    assert store in STORES, f"FIVEFOLD_TEST_STORE is {store!r}, which is none of {STORES}"
    with ExitStack() as stack:
        data, group = share_tables(folder / "data"), None
        options = ["--data", data]
        if store in GROUPS:
            group = stack.enter_context(GROUPS[store](folder / store, secure=True))
            options += ["--redis-url", group.url]
        elif store != "embedded":
            options += ["--redis-server", tool(store)]
        site = Service(folder, "up", *options, "--delivery", "on")
        site.data, site.group, site.store = data, group, options
        stack.push(site)
        yield site.start()
