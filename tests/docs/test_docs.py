"""The docs against the product."""

import doctest
import inspect
import json
import re
import subprocess
from pathlib import Path

import pytest

import fivefold.rules
from fivefold.api.problems import STATUS
from fivefold.client import Client
from fivefold_ops import cli
from tests.support.processes import environment

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
MANUAL = "".join(page.read_text() for page in PAGES)
README, API = (ROOT / "README.md").read_text(), (ROOT / "docs/clients/api.md").read_text()


def test_the_readmes_turn_scores_chance(site):
    [turn] = [
        block for block in re.findall(r"```sh\n(.*?)```", README, re.DOTALL) if "curl" in block
    ]
    printed = subprocess.check_output(
        ["bash", "-ec", turn.replace("http://127.0.0.1:8000", site.url)],
        env=environment({"no_proxy": "*"}),
    )
    first, held, second, scored = map(json.loads, printed.splitlines())
    assert held["turn"]["held"] == [0, 3]
    assert second["turn"]["dice"][::3] == first["turn"]["dice"][::3]
    assert scored["seats"][0]["card"] == {"chance": sum(second["turn"]["dice"])}


def test_the_readmes_first_command_starts_fivefold(tmp_path, guest):
    command = [ROOT / "scripts/start", "--port", "0", "--data", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment()) as up:
        try:
            assert guest(up.stdout.readline().split()[-1]).start()["status"] == "playing"
        finally:
            up.terminate()
    assert up.returncode == 0


def test_every_route_describes_itself_and_the_manual_names_no_other(visitor):
    paths = visitor.read("/openapi.json")["paths"]
    served = {(method.upper(), path): one for path in paths for method, one in paths[path].items()}
    assert [route for route, operation in served.items() if not operation["summary"]] == []
    named = set(re.findall(r"`([A-Z]+) (/v1/[^`? ]+)", MANUAL))
    assert named
    assert named - served.keys() == set()


def test_the_manual_names_only_commands_and_flags_that_exist():
    def flags(command):
        own = {flag for option in command.params for flag in option.opts}
        return own.union(*map(flags, getattr(command, "commands", {}).values()))

    lines = re.findall(r"(?:^|`)fivefold ([a-z][^`#|\n]*)", MANUAL, re.MULTILINE)
    assert lines
    for line in lines:
        command = cli.fivefold.commands[line.split()[0]]
        assert set(re.findall(r"--[a-z-]+", line)) <= flags(command) | {"--help"}, line


def test_the_manual_names_every_method_of_the_python_client():
    methods = {name for name, _ in inspect.getmembers(Client, callable) if name[0] != "_"}
    page = (ROOT / "docs/clients/python-client.md").read_text()
    assert methods - set(re.findall(r"`(\w+)\(", page)) == set()


def test_the_api_page_lists_every_error_under_its_status():
    rows = re.findall(r"^\| ([45]\d\d(?:, \d+)?) \|([^|]+)\|", API, re.MULTILINE)
    listed = {code: status for status, codes in rows for code in re.findall(r"`(\w+)`", codes)}
    assert listed.keys() == STATUS.keys()
    assert [code for code, status in STATUS.items() if str(status) not in listed[code]] == []


def test_the_rules_examples_are_right():
    page = doctest.testfile(str(ROOT / "docs/clients/rules.md"), module_relative=False)
    for result in (page, doctest.testmod(fivefold.rules)):
        assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert page.parent == ROOT or f"({page.relative_to(ROOT)})" in README
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
