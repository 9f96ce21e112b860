import pytest

from tests.ops.conftest import dealer, operator
from tests.support.operators import Operator
from tests.support.site import Site

__all__ = ["dealer", "operator"]


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    """Not the shared one, since these tests read the whole record."""
    with Site(tmp_path_factory.mktemp("operated"), "--archive-after", 0) as site:
        yield site


@pytest.fixture(scope="module")
def admin(own_site):
    with Operator(own_site.url, own_site.store) as signed_in:
        yield signed_in
