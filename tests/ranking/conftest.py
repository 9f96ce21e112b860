import pytest

from tests.support.games import Dealer


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url) as opened:
        yield opened
