import pytest

from tests.ops.conftest import dealer, operator
from tests.support.operators import Operator
from tests.support.processes import Service
from tests.support.tables import share_tables

__all__ = ["dealer", "operator"]


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    """Not the shared one, since these tests read the whole record."""
    folder = tmp_path_factory.mktemp("operated")
    share_tables(folder / "data")
    flags = ("--data", folder / "data")
    with Service(folder / "logs", "up", "--bots", "off", "--archive-after", "0", *flags) as service:
        service.store = flags
        yield service


@pytest.fixture(scope="module")
def admin(own_site):
    yield (signed_in := Operator(own_site.url, own_site.store))
    signed_in.close()
