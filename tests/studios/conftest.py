"""One site with a studio's own sign-in and boards."""

from contextlib import ExitStack

import pytest

from tests.support.operators import Operator
from tests.support.players import Player
from tests.support.provider import Provider
from tests.support.site import Site
from tests.support.tools import ROOT


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).syspath_prepend(ROOT / "examples")
        provider = stack.enter_context(Provider())
        flags = ("--plugins", "club_boards", *provider.flags)
        site = stack.enter_context(Site(tmp_path_factory.mktemp("studio"), *flags))
        site.provider, site.admin = provider, stack.enter_context(Operator(site.url, site.store))
        yield site


@pytest.fixture
def guest(studio):
    with ExitStack() as stack:

        def join(session=None, url=studio.url):
            stack.callback((player := Player(url, session)).close)
            return player

        yield join
