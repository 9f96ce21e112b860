"""The task on each reader's start page, run as it is written."""

import doctest
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import environment
from tests.support.tools import ROOT
from tests.support.waiting import until

CONTRIBUTING = ROOT / "docs/contributors/contributing.md"


def blocks(reader, url):
    page = (ROOT / "docs" / reader / "README.md").read_text()
    page = page.replace("http://127.0.0.1:8000", url).replace(".venv/bin/", "")
    return re.findall(r"```sh\n(.*?)```", page, re.DOTALL)


def variables(url):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return environment({"no_proxy": "*", "PATH": path, "FIVEFOLD_URL": url})


def shell(script, url, folder=None):
    command = ["bash", "-ec", script]
    return subprocess.check_output(command, env=variables(url), cwd=folder, text=True, timeout=120)


def test_a_client_developer_starts_a_duel(site):
    [script] = blocks("clients", site.url)
    thrown, repeated, refused, events = map(json.loads, shell(script, site.url).splitlines())
    assert thrown == repeated
    assert (thrown["turn"]["throws"], refused["code"]) == (1, "not_your_turn")
    assert len(events["items"]) == 4


def test_a_dashboard_builder_sees_a_board_fill(new_site, tmp_path):
    url, printed = new_site().url, tmp_path / "printed"
    follow, play = blocks("dashboards", url)

    def boards():
        return list(
            map(json.loads, re.findall(r"^data: ?(.+)\n", printed.read_text(), re.MULTILINE))
        )

    with (
        printed.open("w") as out,
        subprocess.Popen(shlex.split(follow), stdout=out, env=variables(url)) as curl,
    ):
        try:
            assert until(boards)[0]["items"] == []
            shell(play, url)
            until(lambda: [row["rank"] for row in boards()[-1]["items"]] == [1, 2, 3])
        finally:
            curl.terminate()
    # `onmessage` hears only of messages that have no name.
    assert "\nevent:" not in printed.read_text()


@pytest.mark.slow
def test_an_operator_audits_a_restored_backup(run, tmp_path):
    url = run("up", "--bots", "off").url
    start, script = blocks("operators", url)
    assert start == "fivefold up --data data\n"
    shell(script, url, tmp_path)
    assert json.loads(shell("fivefold audit --data copy --json", url, tmp_path))["games"] == 10


def test_a_contributor_tries_a_rule():
    result = doctest.testfile(str(CONTRIBUTING), module_relative=False)
    assert (result.failed, result.attempted > 0) == (0, True)


def test_the_files_that_contributors_are_pointed_at_exist():
    named = set(re.findall(r"`(\w+/[\w/]+\.py)`", CONTRIBUTING.read_text()))
    roots = [ROOT, ROOT / "shared/fivefold", *ROOT.glob("services/*")]
    assert named
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []
