import hashlib
import json
from pathlib import Path

import pytest

from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Hold, Roll
from fivefold_ops.audit import fingerprint
from fivefold_ops.audit.sketch import Sketch
from fivefold_ops.errors import CannotRun
from tests.ops.tampering import edit, events_of, forge, remove_without_trace, rewrite

KEPT = Path(__file__).parents[1] / "fixtures" / "format-1" / "fingerprint.json"


def named(report):
    return {(one["game"], one["check"]) for one in report["findings"] if one["game"]}


def test_only_the_fingerprint_shows_a_consistent_rewrite(dealer, operator, tmp_path):
    ann, saved = dealer.player(), tmp_path / "fingerprint"
    forged, removed, _ = (dealer.play(ann, at="2026-01-10").id for _ in range(3))
    dealer.now = "2026-01-11"
    left, trimmed = dealer.start(ann), dealer.start(ann)
    for game in (left, trimmed):
        dealer.finish(game, turns=1)
    dealer.now = None
    moving = dealer.start(ann)
    dealer.send(moving, ann, Roll())
    dealer.send(moving, ann, Hold((0,)))
    assert operator("audit", "--save", saved)["saved"]["games"] == 6
    assert list(json.loads(saved.read_text())["moving"]) == [moving]

    dealer.finish(left)
    dealer.play(ann)
    dealer.send(moving, ann, Hold((1,)))
    assert operator("audit", "--against", saved)["against"]["games"] == 6

    forge(dealer, forged)
    remove_without_trace(dealer, removed)
    rewrite(dealer, game_keys.stream(trimmed), events_of(dealer, trimmed)[:2])
    edit(dealer, moving, 3, positions=(4,))
    assert operator("audit")["ok"]
    before = saved.read_bytes()
    report = operator("audit", "--against", saved, "--save", saved, "--force", exits=1)
    assert named(report) == {(game, "fingerprint") for game in (forged, removed, trimmed, moving)}
    assert saved.read_bytes() == before


def test_another_store_does_not_pass_and_no_file_is_replaced_unasked(dealer, operator, tmp_path):
    report = operator("audit", "--against", KEPT, exits=1)
    assert len(named(report)) == 8
    (tmp_path / "taken").write_text("notes")
    assert "--force" in operator("audit", "--save", tmp_path / "taken", exits=2)["error"]
    assert (
        "whole history" in operator("audit", "--against", KEPT, "--player", "x", exits=2)["error"]
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
        lambda text: text.replace('Z"', '+00:00"', 1).replace(": 8,", ": 8.0,").encode(),
    ],
)
def test_a_fingerprint_may_be_saved_again_by_an_editor(resave, tmp_path):
    (tmp_path / "copy").write_bytes(resave(KEPT.read_text()))
    assert fingerprint.read(str(tmp_path / "copy")) == fingerprint.read(str(KEPT))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"games": 8', '"games": 7'), "damaged or edited"),
        (lambda text: text[:5000], "truncated"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade"),
        (lambda text: "{}", "not written by"),
    ],
)
def test_a_damaged_fingerprint_is_not_taken_for_a_changed_history(damage, cause, tmp_path):
    (tmp_path / "copy").write_text(damage(KEPT.read_text()))
    with pytest.raises(CannotRun, match=cause):
        fingerprint.read(str(tmp_path / "copy"))


@pytest.mark.parametrize("count", [0, 1, 100, 3000])
def test_a_sketch_names_a_hundred_differences_and_never_a_false_one(count):
    items = [hashlib.sha256(b"%d" % number).digest() for number in range(5000)]
    whole, part = Sketch(), Sketch()
    for number, item in enumerate(items):
        whole.toggle(item)
        if number >= count:
            part.toggle(item)
    found = set(Sketch(bytes(whole)).differences(part))
    assert found == (set(items[:count]) if count <= 100 else set())
