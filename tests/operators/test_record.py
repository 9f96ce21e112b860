"""The record in audits, fingerprints and backups."""

import getpass

import pytest
from msgspec.structs import replace

from fivefold.operators import actions, keys
from fivefold.players.keys import ACTIONS
from fivefold_ranking.months import close_due
from tests.support.processes import fivefold, fivefold_json


@pytest.fixture
def voided(dealer, operator):
    """A voided game, in a store with an operator and a closed month."""
    ann = dealer.player("Ann")
    game, _ = (dealer.play(ann, totals=[n], at="2020-01-10T12:00:00Z").id for n in (25, 20))
    operator("void", game, "--reason", "Picked dice")
    operator("operator", "add", "Mira", "--role", "moderator")
    dealer.project()
    dealer.run(close_due(dealer.store))
    return game


def rewrite(dealer, number, change):
    entries = dealer.ask("XRANGE", ACTIONS, "-", "+")
    dealer.ask("DEL", ACTIONS)
    for place, (entry_id, (_, content)) in enumerate(entries, 1):
        action = actions.decode(content)
        dealer.ask(
            "XADD",
            ACTIONS,
            entry_id,
            "e",
            actions.encode(change(action) if place == number else action),
        )


TAMPERING = {
    "a removed entry": lambda dealer, _: dealer.ask("XDEL", ACTIONS, "0-2"),
    "a removed last entry": lambda dealer, _: dealer.ask("XDEL", ACTIONS, "0-3"),
    "a lifted void": lambda dealer, game: dealer.ask("HDEL", keys.STANDINGS, game),
    "an added operator": lambda dealer, _: dealer.ask("HSET", keys.OPERATORS, "00", "x"),
    "another game's end": lambda dealer, _: rewrite(
        dealer, 1, lambda one: replace(one, correction=replace(one.correction, finished_at=1))
    ),
    "another champion": lambda dealer, _: rewrite(
        dealer, 3, lambda one: replace(one, closing=replace(one.closing, tops={"general": []}))
    ),
}


@pytest.mark.parametrize("how", TAMPERING)
def test_the_audit_finds_tampering(dealer, operator, voided, how):
    assert operator("audit")["actions"] == 3
    TAMPERING[how](dealer, voided)
    assert "record" in {one["check"] for one in operator("audit", exits=1)["findings"]}


def test_a_fingerprint_pins_who_did_what(dealer, operator, voided, tmp_path):
    assert operator("actions")["items"][-1]["operator"].startswith(getpass.getuser())
    operator("audit", "--save", tmp_path / "pin")
    operator("unvoid", voided, "--reason", "A mistake")
    operator("audit", "--against", tmp_path / "pin")
    rewrite(dealer, 1, lambda one: replace(one, operator="Somebody else"))
    found = operator("audit", "--against", tmp_path / "pin", exits=1)["findings"]
    assert [one["check"] for one in found] == ["fingerprint"]


@pytest.mark.parametrize("source", ["record", "backup"])
def test_a_restore_warns_and_a_newer_record_is_reapplied(
    dealer, operator, voided, tmp_path, source
):
    bob, cat, dan = (dealer.player(name) for name in ("Bob", "Cat", "Dan"))
    operator("backup", tmp_path / "old")
    operator("player", "erase", bob, "--yes")
    operator("player", "ban", cat, "--reason", "Abuse", "--until", "2999-01-01")
    operator("player", "rename", dan, "Daniel")
    operator("unvoid", voided, "--reason", "A mistake")
    operator("operator", "remove", "Mira")
    if source == "record":
        (tmp_path / "new").write_text(operator.text("actions", "--all", "--json"), "utf-16")
    else:
        operator("backup", tmp_path / "new")

    def copy(*words):
        return fivefold_json(*words, "--data", tmp_path / "copy")

    assert (
        "fivefold reapply"
        in fivefold("restore", tmp_path / "old", "--data", tmp_path / "copy").stderr
    )
    assert copy("history", voided)["game"]["voided"]
    assert copy("audit")["ok"]
    done = copy("reapply", tmp_path / "new")
    assert {one["type"] for one in done["reapplied"]} == {
        "erase",
        "ban",
        "unvoid",
        "remove_operator",
    }
    assert [one["action"]["type"] for one in done["skipped"]] == ["rename"]
    assert copy("reapply", tmp_path / "new")["reapplied"] == []
    assert copy("player", "show", bob)["erased"]
    assert copy("player", "show", cat)["ban"] == {
        "reason": "Abuse",
        "until": "2999-01-01T00:00:00.000Z",
    }
    assert copy("operator", "list")["items"] == []
