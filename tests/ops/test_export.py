import gzip
import hashlib
import io
import json
from pathlib import Path

import pytest
import rfc8785

from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Roll
from fivefold_ops.export.verifier import verify
from fivefold_ops.io.text_file import MAX_LINE
from tests.support.processes import fivefold, fivefold_json

TEXT = (Path(__file__).parents[1] / "fixtures" / "format-1" / "export.jsonl").read_text()
LINES = TEXT.splitlines(keepends=True)
EVENTS = [json.loads(line) for line in LINES]
GAMES = len({event["game"] for event in EVENTS})


def checked(content):
    return verify(io.BytesIO(content if isinstance(content, bytes) else content.encode()))


def changed(line, **fields):
    return "".join(
        [*LINES[: line - 1], json.dumps(EVENTS[line - 1] | fields) + "\n", *LINES[line:]]
    )


def test_an_export_has_finished_games_in_order_and_nothing_private(dealer, operator, tmp_path):
    ann, bob = dealer.player("Антония", email="ann@example.com"), dealer.player()
    games = [dealer.play(ann, bob, at=f"2026-01-0{day}").id for day in (1, 2)]
    games += [dealer.play(bob, at=f"2026-01-0{day}").id for day in (3, 4, 5, 6)]
    paused = dealer.start(ann)
    dealer.send(paused, ann, Roll())
    file = tmp_path / "games.jsonl.gz"
    assert operator("export", "--output", file)["games"] == 6
    text = gzip.decompress(file.read_bytes()).decode()
    events = [json.loads(line) for line in text.splitlines()]
    assert list(dict.fromkeys(event["game"] for event in events)) == games
    assert not any(word in text for word in ("Антония", "example.com", paused))
    assert fivefold_json("verify", file) == {
        "ok": True,
        "games": 6,
        "events": len(events),
        "faults": 0,
        "findings": [],
    }

    piped = operator.text("export", "--output", "-", "--player", "антония", "--since", "2026-01-02")
    assert {json.loads(line)["game"] for line in piped.splitlines()} == {games[1]}
    assert fivefold_json("verify", "-", input=piped)["games"] == 1


def test_a_failed_export_leaves_the_old_file_and_no_other(dealer, operator, tmp_path):
    dealer.ask("XDEL", game_keys.stream(game := dealer.play(dealer.player()).id), "0-2")
    (folder := tmp_path / "out").mkdir()
    (file := folder / "games.jsonl").write_text("old")
    assert "--force" in operator("export", "--output", file, exits=2)["error"]
    assert game in operator("export", "--output", file, "--force", exits=2)["error"]
    assert (list(folder.iterdir()), file.read_text()) == ([file], "old")


def test_digests_follow_from_rfc_8785_alone():
    finishes = [event for event in EVENTS if event["type"] == "GameFinished"]
    assert len(finishes) == GAMES == 5
    for finish in finishes:
        earlier = [one for one in EVENTS if one["game"] == finish["game"] and one is not finish]
        content = b"".join(rfc8785.dumps(event) + b"\n" for event in earlier)
        assert hashlib.sha256(content).hexdigest() == finish["digest"]


AS_SAVED = {
    "a BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "blank lines and spaces": "\n " + TEXT.replace("\n", " \n\n\t"),
    "no last newline": TEXT.rstrip(),
    "reordered keys": "\n".join(json.dumps(event, sort_keys=True) for event in EVENTS),
    "numbers as floats": TEXT.replace('"throw":1,', '"throw":1.0,'),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16 with no BOM": TEXT.encode("utf-16-be"),
    "gzip": gzip.compress(TEXT.encode("utf-8-sig")),
    "two copies joined": TEXT.encode("utf-8-sig") * 2,
    "interleaved games": "".join(sorted(LINES, key=lambda line: json.loads(line)["version"])),
    "the API's reply": json.dumps({"items": EVENTS}),
    "a formatted list": json.dumps(EVENTS, indent=2),
    "formatted events": "\n".join(json.dumps(event, indent=4) for event in EVENTS),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_is_read_as_people_save_it(form):
    report = checked(AS_SAVED[form])
    assert (report.findings, report.games, report.events) == ([], GAMES, len(EVENTS))


FAULTY = {
    "a die": (changed(2, dice=[6, 6, 6, 6, 6]), 2, "[6,6,6,6,6]"),
    "a score": (changed(5, points=77), 5, "77"),
    "a line left out": ("".join(LINES[:2] + LINES[3:]), 3, "4"),
    "a line twice": ("".join(LINES[:3] + LINES[2:]), 4, "3"),
    "a cut in a line": ("".join(LINES[:9]) + LINES[9][:40], 10, "cut off"),
    "a cut after a line": ("".join(LINES[:9]), 9, "nothing"),
    "a cut in gzip": (gzip.compress(TEXT.encode())[:-4], len(LINES) + 1, "cut off"),
    "a field added": (changed(3, note="mine"), 3, "'note'"),
    "a key twice": (TEXT.replace('"dice":', '"dice":[6,6,6,6,6],"dice":', 1), 2, "twice"),
    "a wrong type": (changed(2, throw="1"), 2, "throw"),
    "a time written otherwise": (changed(2, at="2026-03-31T23:59:59.999+03:00"), 2, "+03:00"),
    "a huge number": (changed(2, throw=10**30), 2, ""),
    "half a character": (changed(2, player="\ud800"), 2, ""),
    "prose": (TEXT + "Sent from my phone\n", len(LINES) + 1, "no JSON"),
    "deep nesting": ("[" * 100_000 + "\n" + TEXT, 1, "cannot be read"),
    "an endless line": (b"x" * (MAX_LINE + 1), 1, "a line of over"),
    "Windows-1251": ("".join([*LINES[:60], "Привет\n"]).encode("cp1251"), 61, "0xCF"),
    "half of a UTF-16 unit": (LINES[0].encode("utf-16") + b"{", 2, "not UTF-16"),
    "a gzip bomb": (gzip.compress((b" " * 7_000_000 + b"\n") * 2), 2, "a hundred times"),
    "a zip file": (b"PK\x03\x04....", 1, "unpacked"),
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_fault_is_named_by_its_line(fault):
    content, line, found = FAULTY[fault]
    report = checked(content)
    assert not report.ok
    assert any(one.line == line and found in one.found for one in report.findings), report


def test_verify_exits_with_1_for_a_fault_and_2_with_nothing_to_check(tmp_path):
    faulty = fivefold("verify", input=changed(2, game="\x1b[2Jgone\nNo faults found."))
    assert faulty.returncode == 1
    assert "line 2, game \\x1b[2Jgone\\nNo faults found., version 1" in faulty.stdout
    assert "no events" in fivefold_json("verify", "-", input="\n", exits=2)["error"]
    assert "Cannot read" in fivefold_json("verify", tmp_path / "absent", exits=2)["error"]
