"""The pages on settings, deployment and alerts say what the code and the files do."""

import re

import pytest

from fivefold.store import opening
from fivefold_gateway.settings import DEFAULT_RATES
from fivefold_ops.cli import fivefold, serve
from tests.deploy import monitoring
from tests.deploy.files import settings_of
from tests.support.tools import ROOT

CONFIGURATION = (ROOT / "docs/operators/configuration.md").read_text()
DEPLOYMENT = (ROOT / "docs/operators/deployment.md").read_text()
MONITORING = (ROOT / "docs/operators/monitoring.md").read_text()
# These have no default of their own: a new store supplies one.
STORE_DEFAULTS = {"partitions": opening.DEFAULT_PARTITIONS, "time_zone": opening.DEFAULT_TIME_ZONE}


def rows(text, first):
    """Table rows by their first cell, where that is code which matches `first`."""
    found = re.findall(rf"^\| `({first})` \| (.*) \|$", text, re.MULTILINE)
    return {name: cells.split(" | ") for name, cells in found}


def documented(service):
    sections = [part.partition("\n") for part in CONFIGURATION.split("\n### ")[1:]]
    text = "".join(body for title, _, body in sections if f"`{service}`" in title)
    return rows(text, "--[a-z-]+")


@pytest.mark.parametrize("service", [command.name for command in serve.COMMANDS])
def test_every_flag_is_listed_with_its_variable_and_default(service):
    options = {one.opts[0]: one for one in fivefold.commands[service].params if not one.hidden}
    listed, defaults = documented(service), settings_of([service]) | STORE_DEFAULTS
    assert set(listed) == set(options)
    for flag, option in options.items():
        variable, default, _meaning = listed[flag]
        assert variable == f"`{option.envvar}`"
        if default.startswith("`"):
            read = settings_of([service, flag, default.strip("`")])
            assert read[option.name] == defaults[option.name], flag
        else:
            assert option.name == "data" or defaults.get(option.name) is None, flag


def test_every_rate_limit_is_listed_with_its_default():
    listed = {name: cells[0] for name, cells in rows(CONFIGURATION, "[a-z_]+").items()}
    assert listed == {name: f"`{most}/{time}`" for name, (most, time) in DEFAULT_RATES.items()}


def test_every_compose_variable_is_listed_with_its_default():
    used = re.findall(r"\${(?!FIVEFOLD_)(\w+):-([^}]*)}", (ROOT / "docker-compose.yml").read_text())
    listed = {(name, cells[0]) for name, cells in rows(DEPLOYMENT, "[A-Z_]+").items()}
    assert listed == {(name, f"`{default}`" if default else "none") for name, default in used}


def test_every_alert_is_listed():
    listed = {
        name: (cells[0], cells[2]) for name, cells in rows(MONITORING, r"Fivefold\w+").items()
    }
    assert listed == {
        rule["alert"]: (rule["labels"]["severity"], rule.get("for", "at once"))
        for rule in monitoring.alerts()
    }
