"""The JavaScript client, packed and installed in an empty folder. Its programs are beside this."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.house_rules import add
from tests.support.tools import ROOT

PACKAGE, PROGRAMS = ROOT / "clients" / "js", ROOT / "node_modules" / ".bin"
OFFLINE = {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}


def passes(folder, *command, **variables):
    variables = os.environ | OFFLINE | variables
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    packed = passes(folder, "npm", "pack", "--offline", PACKAGE).split()[-1]
    passes(folder, "npm", "install", "--offline", "--no-audit", "--no-fund", f"./{packed}")
    return shutil.copytree(Path(__file__).with_name("javascript"), folder, dirs_exist_ok=True)


@pytest.mark.slow
def test_it_plays_a_checked_game_through_a_restart(project, new_site):
    site, pipe = new_site(), subprocess.PIPE
    command = ["node", "restart.js", site.url]
    with subprocess.Popen(command, cwd=project, stdin=pipe, stdout=pipe, text=True) as node:
        assert node.stdout.readline() == "in mid-game\n"
        site.stop()
        print(file=node.stdin, flush=True)
        site.start()
        played = json.loads(node.stdout.readline())
    assert (node.returncode, played["game"]["status"]) == (0, "finished")
    assert played["watched"] == list(range(1, played["game"]["version"] + 1))


@pytest.mark.slow
def test_its_check_follows_the_description_of_a_house_rule(project, new_site):
    site = new_site()
    add(site, 'id = "patient"\nname = "Patient"\nthrows = 5\n[boxes]\nchance = {}')
    passes(project, "node", "house.js", site.url)


def test_its_calls(project, site):
    assert "# pass 17" in passes(
        project,
        "node",
        "--test",
        "--test-timeout=60000",
        "--test-reporter=tap",
        "calls.js",
        SITE=site.url,
    )


@pytest.mark.slow
def test_a_typescript_program_passes_strict_checks(project):
    options = ("--strict", "--noEmit", "--module", "nodenext", "--target", "es2022")
    passes(project, PROGRAMS / "tsc", *options, "typed.ts")


@pytest.mark.slow
def test_its_types_are_those_of_the_server_and_the_source(site, tmp_path):
    passes(ROOT, PACKAGE / "generate-types", site.url, tmp_path)
    fresh, kept = (
        {one.name: one.read_text() for one in folder.iterdir()}
        for folder in (tmp_path, PACKAGE / "types")
    )
    assert fresh == kept, "Run clients/js/generate-types URL."


def test_the_description_has_no_lint_errors_and_no_python_names(visitor, tmp_path):
    (tmp_path / "openapi.json").write_text(text := visitor.get("/openapi.json").text)
    passes(tmp_path, PROGRAMS / "redocly", "lint", "openapi.json")
    assert "fivefold.api" not in text
