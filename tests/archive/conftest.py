"""Most tests here run on both kinds of archive."""

import pytest

from tests.archive.databases import InPostgres, InSQLite
from tests.support.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path):
    if request.param == "sqlite":
        return InSQLite(tmp_path)
    return InPostgres(request.getfixturevalue("postgres"))
