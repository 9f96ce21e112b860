import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.support.players import play_out
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]


def python(*args):
    done = subprocess.run([sys.executable, *args], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_bot_fills_a_card(site, visitor):
    printed = python(ROOT / "examples/bot.py", site.url)
    total, game = re.fullmatch(r"Scored (\d+) in game (\w+)\n", printed).groups()
    [seat] = visitor.read(f"/v1/games/{game}")["seats"]
    assert (len(seat["card"]), seat["total"]) == (13, int(total))


def test_the_manuals_first_example_scores_five_dice(site):
    code = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/clients/python-client.md").read_text(), re.DOTALL
    )[1]
    assert 5 <= int(python("-c", code.replace("http://127.0.0.1:8000", site.url))) <= 30


def test_the_subscriber_prints_each_new_board_and_ends_on_ctrl_c(new_site, guest, tmp_path):
    url, printed = new_site().url, tmp_path / "printed"
    command = [sys.executable, ROOT / "examples/ranking_subscriber.py", url, "yahtzee"]
    with (
        printed.open("w") as out,
        # A shell's background jobs inherit an ignored SIGINT.
        subprocess.Popen(
            command, stdout=out, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as subscriber,
    ):
        try:
            until(lambda: printed.read_text().startswith("yahtzee, "), 60)
            ann = guest(url).register("Анна")
            total = play_out(ann.start("yahtzee"), ann)["seats"][0]["total"]
            until(lambda: f"  1. {total:4}  Анна\n" in printed.read_text())
            subscriber.send_signal(signal.SIGINT)
            assert subscriber.wait(30) == 0
        finally:
            subscriber.kill()
