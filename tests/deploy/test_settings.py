"""Settings as people type them, and as they mistype them."""

from pathlib import Path

import click
import pytest

from fivefold_gateway.settings import Rate
from tests.deploy.files import settings_of

TYPED = [
    ("rate_limits", " OFF ", False),
    ("captcha", "No\r", False),
    ("captcha", "True", True),
    ("data", " /srv/dice\r", Path("/srv/dice")),
    ("data", "~/dice", Path.home() / "dice"),
    ("time_zone", "america/new york", "America/New_York"),
    ("log_level", "Debug ", "debug"),
    ("max_memory", "1.5 gb", 3 * 2**29),
    ("max_memory", "2Gi", 2**31),
    ("max_memory", "0", 0),
    ("public_url", " HTTPS://dice.example/#/home", "https://dice.example"),
    ("public_url", "https://Зар.бг:8443/", "https://xn--80an2a.xn--90ae:8443"),
    ("mail_from", " Генерал <dice@example.org> ", "Генерал <dice@example.org>"),
    (
        "rates",
        "Guests = 5 / 60s; sign-ins=1/2",
        {"guests": Rate(5, 60), "sign_ins": Rate(1, 2)},
    ),
    ("trusted_proxies", "10.1.2.3/8; [::1],", ("10.0.0.0/8", "::1/128")),
    (
        "cors_origins",
        "https://Wall.example:443/board, http://[::1]:81 https://зар.бг",
        ("https://wall.example", "http://[::1]:81", "https://xn--80an2a.xn--90ae"),
    ),
]
MISTYPED = [
    ("port", "tcp://10.0.0.1:80"),
    ("rate_limits", "disabled"),
    ("data", "~nobody-by-this-name/dice"),
    ("time_zone", "UTC+2"),
    ("partitions", "257"),
    ("log_format", "text"),
    ("max_memory", "512"),
    ("max_memory", "9999999999T"),
    ("min_free_disk", "10%"),
    ("public_url", "dice.example"),
    ("public_url", "https://dice example"),
    ("mail_from", "nobody"),
    ("mail_from", "a@example.org\nBcc: b@example.org"),
    ("rates", "guest=5/60"),
    ("rates", "guests=0/60"),
    ("trusted_proxies", "localhost"),
    ("cors_origins", "wall.example"),
]


def flag(name):
    return "--" + name.replace("_", "-")


def variable(name):
    return f"FIVEFOLD_{name.upper()}"


@pytest.mark.parametrize(("name", "typed", "meant"), TYPED)
def test_a_setting_is_read_as_it_was_meant(name, typed, meant):
    assert settings_of(["up", flag(name), typed])[name] == meant
    assert settings_of(["up"], {variable(name): typed})[name] == meant


@pytest.mark.parametrize(("name", "typed"), MISTYPED)
def test_a_bad_value_is_refused_under_the_name_that_gave_it(name, typed):
    with pytest.raises(click.BadParameter) as by_flag:
        settings_of(["up", flag(name), typed])
    with pytest.raises(click.BadParameter) as by_variable:
        settings_of(["up"], {variable(name): typed})
    assert flag(name) in by_flag.value.format_message()
    assert variable(name) in by_variable.value.format_message()


def test_a_blank_variable_counts_as_not_set():
    defaults = settings_of(["up"])
    assert settings_of(["up"], {variable(name): " \r" for name in defaults}) == defaults
    assert defaults["rate_limits"] is defaults["captcha"] is True


@pytest.mark.parametrize("name", ["rate_limits", "captcha", "data"])
def test_an_empty_flag_is_refused(name):
    with pytest.raises(click.BadParameter):
        settings_of(["up", flag(name), ""])


def test_a_server_is_found_on_the_path_by_its_name(tmp_path):
    (tmp_path / "valkey-server").touch(mode=0o755)
    found = settings_of(["up", "--redis-server", "valkey-server"], {"PATH": str(tmp_path)})
    assert found["redis_server"] == tmp_path / "valkey-server"
