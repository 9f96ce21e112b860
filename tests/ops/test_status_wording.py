"""What `fivefold status` says of memory and of a missing archive."""

import pytest

from fivefold.store.server import Server
from tests.support.games import Dealer
from tests.support.processes import fivefold


@pytest.mark.parametrize(("used", "said"), [(69, []), (71, ["over 70%"]), (91, ["nearly full"])])
def test_memory_is_warned_of_as_soon_as_anybody_may_be_refused(used, said):
    troubles = Server(used, 100, "here", "Redis", "7.2", None, None, None, 0).troubles()
    assert all(words in trouble for words, trouble in zip(said, troubles, strict=True))


def test_a_site_with_no_archive_shows_no_backlog(redis_url):
    with Dealer(redis_url, partitions=1) as dealer:
        dealer.play(dealer.player())
    shown = fivefold("status", "--redis-url", redis_url, "--archive-url", "off").stdout
    assert "The archive is off" in shown
    assert "archivers" not in shown
