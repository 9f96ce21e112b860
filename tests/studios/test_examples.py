"""The examples for studios. The `studio` fixture runs the fourth, `club_boards`."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.processes import fivefold_json
from tests.support.redis_server import free_port
from tests.support.tools import ROOT


@contextmanager
def example(name, *args):
    """Isolated, so that it finds only the installed package."""
    path = ROOT / "examples" / f"{name}.py"
    command = [sys.executable, "-I", path, *map(str, args)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout
        finally:
            process.terminate()


def test_each_is_under_40_lines():
    for name in ("external_sign_in", "webhook_receiver", "results_consumer", "club_boards"):
        assert len((ROOT / "examples" / f"{name}.py").read_text().splitlines()) < 40, name


def test_signing_in(studio):
    with example("external_sign_in", studio.url, studio.provider.id_token("Petya")) as printed:
        assert printed.readline().startswith("Petya is player ")


def test_the_receiver_and_the_results_consumer(studio, guest, tmp_path):
    port, ann = free_port(), guest()
    flags = ("--events", "GameFinished", *studio.store)
    added = fivefold_json("webhook", "add", f"http://localhost:{port}/", *flags)
    with (
        example("webhook_receiver", port, added["secret"]) as received,
        example("results_consumer", studio.url, tmp_path / "cursor") as consumed,
    ):
        game = ann.do("roll", ann.start())
        ann.do("forfeit", game)
        sixes = game["turn"]["dice"].count(6)
        assert f"{game['id']}: {sixes} sixes in 1 throws\n" in iter(consumed.readline, "")
        assert received.readline() == f"GameFinished {game['id']}\n"
    fivefold_json("webhook", "remove", added["id"], *studio.store)
