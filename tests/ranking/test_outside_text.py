"""Text that UTF-8 cannot hold stops nothing that stores it or logs it."""

import msgspec

from fivefold.engine import dead_letters
from fivefold.engine.subscription import Log, note_stop, stop_reasons
from fivefold.features.boards import named
from tests.support.waiting import until

PLUGIN = """
from fivefold.plugins import Board

class Mute(BaseException):
    def __str__(self):
        raise TypeError

def raising(error):
    def score(game, seat):
        raise error
    return score

BOARDS = [
    Board("odd", raising(ValueError("half \\ud83c a die")), title="Odd \\udfb2"),
    Board("mute", raising(Mute())),
]
"""


def test_whatever_a_plugin_raises_stops_only_its_board(dealer, run, tmp_path):
    (tmp_path / "club.py").write_text(PLUGIN)
    ann = dealer.player()
    dealer.play(ann)
    flags = ("--redis-url", dealer.url, "--plugins", "club")
    ranking = run("ranking", *flags, env={"PYTHONPATH": str(tmp_path)})

    def stopped(name):
        listing = dealer.run(named.read(dealer.store, name))
        return listing and listing.stopped

    assert r"ValueError: half \ud83c a die" in until(lambda: stopped("odd"))
    assert "Mute" in until(lambda: stopped("mute"))
    dealer.play(ann)
    until(lambda: dealer.stats(ann).games == 2)
    assert ranking.stop() == 0
    lines = list(map(msgspec.json.decode, ranking.log_text().splitlines()))
    assert any("half ? a die" in line.get("exception", "") for line in lines)


def test_a_stop_and_a_dead_letter_keep_such_a_reason(dealer):
    dealer.run(note_stop(dealer.store, "boards", Log("0", "", bytes), 3, OSError("no \udcff file")))
    assert dealer.run(stop_reasons(dealer.store)) == {("boards", "0", 3): r"no \udcff file"}
    assert rb"no \udcff file" in dead_letters.encode(0, "no \udcff file", b"")
