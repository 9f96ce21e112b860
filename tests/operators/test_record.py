"""The record in audits, fingerprints and backups."""

import getpass
import gzip
import json

import pytest
from msgspec.structs import replace

from fivefold import times
from fivefold.api.operators import Action
from fivefold.api.problems import Refusal
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation import actions, keys, moderation
from fivefold.features.moderation.months import close_due
from fivefold.features.players import accounts
from fivefold.features.players.keys import ACTIONS
from fivefold_ops.backup import reapplying
from fivefold_ops.errors import CannotRun
from tests.support.clock import Time
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import connect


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


def test_a_store_that_takes_no_writes_can_still_be_read_and_backed_up(dealer, redis_url, tmp_path):
    dealer.play(ann := dealer.player("Ann"))
    with connect(redis_url) as store:
        store.config_set("min-replicas-to-write", 1)
        try:
            for words in (("backup", tmp_path / "file"), ("player", "show", ann)):
                done = fivefold(*words, "--redis-url", redis_url)
                assert (done.returncode, "missing from the record" in done.stderr) == (0, True)
        finally:
            store.config_set("min-replicas-to-write", 0)
    assert fivefold_json("restore", tmp_path / "file", "--data", tmp_path / "copy")["games"] == 1


def test_records_are_reapplied_by_when_their_actions_were_first_done(dealer):
    ann, store, mira = dealer.player("Ann"), dealer.store, actions.Act("Mira", "api", "Abuse")

    def reapply(kind, at):
        newer = [Action(1, times.to_text(at), "Mira", "api", kind, ann, "Again")]
        done = dealer.run(reapplying.reapply(store, mira, reapplying.Later(newer), dry_run=False))
        return len(done.reapplied), len(done.skipped), dealer.run(accounts.get(store, ann)).banned

    store.clock.now = (time := Time()).now
    dealer.run(moderation.ban(store, mira._replace(decided_at=1000), ann, time.now() + 3_600_000))
    time.move(hours=1)
    dealer.run(moderation.lift_ban_if_over(store, ann))
    assert not dealer.run(accounts.get(store, ann)).banned
    assert reapply("ban", 2000) == (1, 0, True)
    assert reapply("unban", 3000) == (1, 0, False)
    assert reapply("ban", 2000) == (0, 0, False)
    assert reapply("ban", 2500) == (0, 1, False)


def test_a_damaged_game_is_listed_as_such_and_hides_no_other(dealer, operator, tmp_path):
    ann = dealer.player("Ann")
    whole, damaged = (dealer.play(ann, at=f"2020-01-0{day}T12:00:00Z").id for day in (1, 2))
    dealer.project()
    dealer.ask("XDEL", game_keys.partition_of(damaged).stream(damaged), "0-2")
    for flags in ((), ("--player", ann)):
        found = [(one["id"], one["status"]) for one in operator("games", *flags)["items"]]
        assert found == [(damaged, "damaged"), (whole, "finished")]
    after = operator("games", "--limit", 1)["next"]
    assert [one["id"] for one in operator("games", "--cursor", after)["items"]] == [whole]
    assert "damaged" in operator.text("games")
    operator("player", "export", ann, "--output", tmp_path / "ann")
    assert operator("player", "void-games", ann, "--reason", "A cheat")["games"] == [whole]


def test_a_record_is_read_as_it_was_written_or_refused(tmp_path):
    told = {"number": 1, "at": "2026-01-01T00:00:00Z", "operator": "root", "via": "command"}
    page = {"items": [told | {"type": "ban", "target": "ann", "reason": "Оскорбления"}]}
    text, file = json.dumps(page, ensure_ascii=False), tmp_path / "record"
    forms = [text.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32-be")]
    for content in (*forms, gzip.compress(forms[0])):
        file.write_bytes(content)
        assert [one.reason for one in reapplying.read(str(file)).actions] == ["Оскорбления"]
    for content, cause in {
        text.encode("cp1251"): "0xCE, which is not UTF-8; save the file as UTF-8",
        gzip.compress(b" " * 20_000_000): "a hundred times its size",
    }.items():
        file.write_bytes(content)
        with pytest.raises(CannotRun, match=cause):
            reapplying.read(str(file))


def test_a_reason_that_is_typed_in_another_encoding_is_refused():
    with pytest.raises(Refusal, match="not UTF-8"):
        actions.clean_reason("Оскорбления".encode("cp1251").decode(errors="surrogateescape"))
