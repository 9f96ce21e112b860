import pytest

from fivefold.store.archive import archive_url


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" OFF\r\n", "off"),
        ("SQLite:///var/a b.db", "sqlite:/var/a b.db"),
        ("postgres://u:a%2Fb@one:5432,[::1]/db ", "postgresql://u:a%2Fb@one:5432,[::1]/db"),
        ("postgresql:///db?host=/run/pg", "postgresql:///db?host=/run/pg"),
    ],
)
def test_a_url_is_taken_as_people_type_it(typed, meant):
    assert archive_url(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        *(f"postgresql://u:Sec{sign}ret@host/db" for sign in ("/", "#", "?", "@", "[x]")),
        *("postgresql://u:Secret@host:99999/db", "mysql://u:Secret@host"),
        *("sqlite::memory:", "sqlite:~Secret-nobody/a", "sqlite:", ""),
    ],
)
def test_a_bad_one_is_refused_and_not_quoted(typed):
    with pytest.raises(ValueError, match=r"^(?!.*Sec)"):
        archive_url(typed)
