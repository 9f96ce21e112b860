"""Real servers for every test that needs one. The helpers behind them are in `tests/support`."""

from contextlib import ExitStack

import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import settings

from fivefold_gateway.accounts import passwords
from fivefold_ops.embedded.program import TESTED_VERSION
from tests.support import redis_server
from tests.support.mailbox import Mailbox
from tests.support.players import Player, Visitor
from tests.support.processes import Service, is_ready
from tests.support.site import Site
from tests.support.sites import CHOSEN_STORE, site_on, store_of
from tests.support.tables import share_tables
from tests.support.waiting import until

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# They need no server, and no table of the solver's.
PURE = (
    *("rules/*", "games/*", "*/test_decide.py", "*/test_rules.py"),
    *(
        "players/test_names.py",
        "store/test_doubt.py",
        "store/test_layout.py",
        "store/test_records.py",
        "archive/test_id_filter.py",
        "archive/test_urls.py",
    ),
)
# All of their tests count as marked `slow`.
SLOW = (
    *("faults/*", "benchmarks/*", "ops/test_install.py", "archive/test_postgres.py"),
    *(f"deploy/test_{one}.py" for one in ("archive", "compose", "kubernetes", "monitoring")),
    *(f"deploy/test_{one}.py" for one in ("rehearsal", "store")),
    *(f"scaling/test_{one}.py" for one in ("groups", "replicas", "versions")),
)
# Each file goes to one process. With the long ones first, none is left to run alone at the end.
FIRST = ("faults", "sweep", "archive", "scaling", "benchmarks", "web", "ops", "deploy", "gateway")


def pytest_addoption(parser):
    parser.addoption("--pure", action="store_true", help="only the tests that need no server")
    parser.addoption("--long", action="store_true", help="full samples in tests that take samples")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("pure") and collection_path.match("test_*.py"):
        return None if any(collection_path.match(f"tests/{one}") for one in PURE) else True
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "postgres" in item.fixturenames or any(item.path.match(f"tests/{one}") for one in SLOW):
            item.add_marker(pytest.mark.slow)
    places = {folder: place for place, folder in enumerate(FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(FIRST)))


@pytest.fixture(scope="session")
def long(pytestconfig):
    """Whether to take the full sample, as `scripts/long samples` asks."""
    return pytestconfig.getoption("long")


@pytest.fixture(scope="session", autouse=True)
def _cheap_passwords():
    """Argon2 is slow on purpose. Real processes keep its real cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passwords, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One `Site` on FIVEFOLD_TEST_STORE, with bots, shared by all tests that only play on it."""
    folder = tmp_path_factory.mktemp("site")
    with store_of(CHOSEN_STORE, folder) as (flags, _), Site(folder, *flags, "--bots", "on") as one:
        yield one


@pytest.fixture
def new_site(tmp_path_factory):
    """Starts a `Site` with the flags given, for a test that moves time or reads the whole store."""
    with ExitStack() as stack:

        def start(*flags, only=()):
            return stack.enter_context(Site(tmp_path_factory.mktemp("site"), *flags, only=only))

        yield start


@pytest.fixture(scope="session")
def real_site(tmp_path_factory):
    """One `fivefold up` on FIVEFOLD_TEST_STORE, shared by the tests that need its processes."""
    with site_on(CHOSEN_STORE, tmp_path_factory.mktemp("up")) as service:
        yield service


@pytest.fixture
def visitor(site):
    with Visitor(site.url) as nobody:
        yield nobody


@pytest.fixture
def guest(site):
    """Makes guests: on `site`, or at the URL given."""
    with ExitStack() as stack:

        def join(url=site.url):
            player = Player(url)
            stack.callback(player.close)
            return player

        yield join


@pytest.fixture
def mailbox():
    with Mailbox() as box:
        yield box


@pytest.fixture
def redis_url(tmp_path):
    """An empty, durable Redis: in a container where a Docker engine answers, else local."""
    if redis_server.use_containers():
        from testcontainers.community.redis import RedisContainer

        container = RedisContainer(f"redis:{TESTED_VERSION}")
        with container.with_command(["redis-server", *redis_server.DURABLE]):
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}"
    else:
        with redis_server.RedisServer(tmp_path / "redis") as server:
            yield server.url


@pytest.fixture
def run(tmp_path):
    """Starts a `Service`, and stops it after the test. `up` gets `tmp_path / "data"`."""
    with ExitStack() as stack:

        def start(name, *args, wait=True, **details):
            share_tables(tmp_path / "data")
            service = Service(
                tmp_path / "logs", name, "--data", tmp_path / "data", *args, **details
            )
            stack.push(service)
            return service.start(wait)

        yield start


@pytest.fixture
def run_services(run):
    """Starts a gateway, a game worker and a ranking worker on a store, and gives them by name."""

    def start(url, *args, names=("game", "ranking", "gateway"), **details):
        started = {
            name: run(name, "--redis-url", url, *args, wait=False, **details) for name in names
        }
        gateway = started["gateway"].started()
        until(lambda: is_ready(gateway.url), what="the gateway to be ready")
        return started

    return start
