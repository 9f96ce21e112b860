"""Settings and alerts describe themselves, and the pages about them are true."""

import re

import pytest

from fivefold_gateway.settings import DEFAULT_RATES
from fivefold_ops.cli import fivefold, serve
from tests.deploy import monitoring
from tests.support.tools import ROOT

CONFIGURATION = (ROOT / "docs/operators/configuration.md").read_text()
DEPLOYMENT = (ROOT / "docs/operators/deployment.md").read_text()


def rows(text, first):
    """Table rows by their first cell, where that is code which matches `first`."""
    found = re.findall(rf"^\| `({first})` \| (.*) \|$", text, re.MULTILINE)
    return {name: cells.split(" | ") for name, cells in found}


@pytest.mark.parametrize("service", [command.name for command in serve.COMMANDS])
def test_every_flag_has_help_and_a_variable_of_its_own_name(service):
    options = [one for one in fivefold.commands[service].params if not one.hidden]
    assert options
    for option in options:
        flag = option.opts[0]
        assert option.help, flag
        assert option.envvar == "FIVEFOLD_" + flag.removeprefix("--").upper().replace("-", "_")


def test_every_rate_limit_is_listed_with_its_default():
    listed = {name: cells[0] for name, cells in rows(CONFIGURATION, "[a-z_]+").items()}
    assert listed == {name: f"`{most}/{time}`" for name, (most, time) in DEFAULT_RATES.items()}


def test_every_compose_variable_is_listed_with_its_default():
    used = re.findall(r"\${(?!FIVEFOLD_)(\w+):-([^}]*)}", (ROOT / "docker-compose.yml").read_text())
    listed = {(name, cells[0]) for name, cells in rows(DEPLOYMENT, "[A-Z_]+").items()}
    assert listed == {(name, f"`{default}`" if default else "none") for name, default in used}


def test_every_alert_says_what_it_means():
    rules = monitoring.alerts()
    assert rules
    assert [rule["alert"] for rule in rules if not rule["annotations"]["summary"]] == []
