import pytest

from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url, partitions=2) as opened:
        yield opened


@pytest.fixture
def operator(redis_url):
    """Runs a command on the test's store, and gives its JSON. `operator.text` gives its text."""

    def command(*args, **details):
        return fivefold_json(*args, "--redis-url", redis_url, **details)

    def text(*args, exits=0, **details):
        done = fivefold(*args, "--redis-url", redis_url, **details)
        assert done.returncode == exits, done.stdout + done.stderr
        return done.stdout

    command.text = text
    return command
