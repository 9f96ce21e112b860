"""What the operator's pages show must be what the code does."""

import hmac
import io
import json
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import rfc8785

from fivefold.features.games import commands, events
from fivefold.features.invitations import commands as invitation_commands
from fivefold.features.invitations import events as invitation_events
from fivefold_ops.export.verifier import verify
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
FAIR_DICE = (ROOT / "docs/clients/fair-dice.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", FAIR_DICE, re.DOTALL)[1]


def run_the_program(text):
    return subprocess.run(
        [sys.executable, "-c", block("python")], input=text, capture_output=True, text=True
    )


def passes_the_program(text):
    return run_the_program(text).returncode == 0


def test_the_worked_example_is_a_sound_game_with_the_figures_shown():
    report = verify(io.BytesIO(block("jsonl").encode()))
    assert (report.ok, report.events) == (True, 6)
    example = [json.loads(line) for line in block("jsonl").splitlines()]
    assert block("json").strip().encode() == rfc8785.dumps(example[2])
    rows = re.findall(
        r"^\| `(\S+)` \| ([\d ]+) \| ([\d ]+) \| ([\d ]+) \|$", FAIR_DICE, re.MULTILINE
    )
    for (text, *cells), roll in zip(rows, (example[1], example[3]), strict=True):
        first, faces, dice = (list(map(int, cell.split())) for cell in cells)
        hashed = hmac.digest(bytes.fromhex(example[-1]["seed"]), text.encode(), "sha256")
        assert hashed.startswith(bytes(first))
        assert (faces, dice) == ([byte % 6 + 1 for byte in first if byte < 252], roll["dice"])


def test_the_program_passes_real_games_and_fails_a_changed_one():
    lines = (ROOT / "tests" / "fixtures" / "format-1" / "export.jsonl").read_text().splitlines(True)
    games = ["".join(game) for _, game in groupby(lines, lambda line: json.loads(line)["game"])]
    assert any("DiceReseeded" in game for game in games)
    assert all(map(passes_the_program, [block("jsonl"), *games]))
    assert not passes_the_program(block("jsonl").replace("[4,3,5,5,2]", "[4,3,5,5,6]"))
    assert not passes_the_program(block("jsonl").replace("12:00:02", "12:00:03"))


def test_a_declined_challenge_is_no_fault_but_cannot_hide_a_game(site, guest):
    def jsonl(events):
        return "".join(json.dumps(event) + "\n" for event in events)

    def faults(events):
        return verify(io.BytesIO(jsonl(events).encode())).faults

    ann, bob = guest(site.url), guest(site.url)
    sent, declined = ann.events(bob.do("decline", ann.challenge(bob))["id"])
    assert faults([sent, declined]) == 0
    assert run_the_program(jsonl([sent, declined])).stderr.startswith("Cannot tell")
    assert faults([sent]) == faults([sent, {**declined, "version": 3}]) == 1

    game = bob.do("forfeit", bob.do("accept", ann.challenge(bob)))["id"]
    played, ending = ann.events(game), {**declined, "game": game}
    assert faults([*played[:-1], {**ending, "version": len(played)}]) == 1
    assert faults([*played, played[0], ending]) == 1


def test_the_tables_of_stored_events_and_commands_are_complete():
    page = (ROOT / "docs/contributors/stored-format.md").read_text()
    for kind in (*events.Event.__args__, *invitation_events.Event.__args__):
        fields = ", ".join(kind.__struct_fields__[2:])
        cell = f"`{fields}`" if fields else "none"
        assert f"| {kind.__struct_config__.tag} | `{kind.__name__}` | {cell} |" in page
    for kind in (*commands.Command.__args__, *invitation_commands.Command.__args__):
        assert f" {kind.__struct_config__.tag} `{kind.__name__}`" in page


def test_every_metric_in_the_manual_is_served(visitor):
    page = (ROOT / "docs/operators/monitoring.md").read_text()
    listed = set(re.findall(r"`(fivefold_\w+)`", page))
    assert listed

    def served():
        return set(re.findall(r"^# TYPE (\w+)", visitor.get("/metrics").text, re.MULTILINE))

    until(lambda: listed <= served(), what="every listed metric")
