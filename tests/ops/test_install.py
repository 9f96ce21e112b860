"""Fivefold as users get it: installed outside the checkout, with nothing but its dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fivefold.rules import RULES
from tests.support.players import play_out
from tests.support.tools import tool

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv") or ROOT / ".cache/uv/bin/uv"


def call(*command, cwd=ROOT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    call(UV, "build", "--out-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"fivefold @ git+file://{ROOT}"


@pytest.mark.parametrize(("source", "python"), [(wheel, "python3.13"), (git_url, None)])
def test_an_install_plays_every_rule_set_onto_a_watched_board(source, python, run, guest, tmp_path):
    """The wheel runs on the Python of the container image."""
    venv = tmp_path / "venv"
    call(UV, "venv", "--python", tool(python) if python else sys.executable, venv)
    install = (UV, "pip", "install", "--python", venv, "--constraints", "constraints.txt")
    call(*install, source(tmp_path / "dist"))
    where = call(venv / "bin/python", "-c", "import fivefold; print(fivefold)", cwd=tmp_path)
    assert str(venv) in where

    url = run("up", command=[venv / "bin/fivefold"]).url
    for rules in RULES:
        alone, ann, bob = guest(url), guest(url), guest(url)
        with alone.watch(f"/v1/rankings/{rules}/current/stream") as stream:
            boards = (board for _, board in stream)
            assert next(boards)["items"] == []
            solo = play_out(alone.start(rules), alone)
            assert [row["game"] for row in next(boards)["items"]] == [solo["id"]]
            duel = play_out(ann.challenge(bob, rules=rules), ann, bob)
            totals = sorted(seat["total"] for game in (solo, duel) for seat in game["seats"])
            assert [row["score"] for row in next(boards)["items"]] == totals[::-1]
    for page in ("/", "/dashboard", "/docs", "/static/client/index.js", "/v1/captcha"):
        assert ann.get(page).status_code == 200
    audit = call(venv / "bin/fivefold", "audit", "--data", tmp_path / "data", "--json")
    assert '"findings"' in audit
