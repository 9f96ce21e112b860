"""One site with all that a studio can switch on."""

from contextlib import ExitStack

import pytest

from tests.support.mailbox import Mailbox
from tests.support.operators import Operator
from tests.support.players import Player
from tests.support.processes import Service
from tests.support.provider import Provider
from tests.support.tables import share_tables
from tests.support.tools import ROOT


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    store = ("--data", share_tables(folder / "data"))
    flags = ("--delivery", "on", "--bots", "off", "--remind-after", 1, "--plugins", "club_boards")
    with Provider() as provider, Mailbox() as mailbox:
        variables = mailbox.env | {"PYTHONPATH": str(ROOT / "examples")}
        with Service(folder, "up", *store, *flags, *provider.flags, env=variables) as site:
            site.store, site.provider, site.mailbox = store, provider, mailbox
            with Operator(site.url, store) as site.admin:
                yield site


@pytest.fixture
def guest(studio):
    with ExitStack() as stack:

        def join(session=None, url=studio.url):
            stack.callback((player := Player(url, session)).close)
            return player

        yield join
