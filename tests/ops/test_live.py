"""The operator's commands beside running services."""

import subprocess
import threading
from contextlib import contextmanager
from itertools import pairwise

import pytest

from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Roll
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.groups import GROUPS
from tests.support.players import Visitor
from tests.support.processes import COMMAND, environment, fivefold_json
from tests.support.waiting import until


@contextmanager
def traffic(url):
    command = [*COMMAND, "simulate", "--url", url, "--games", "1000000", "--ranked", "--json"]
    with subprocess.Popen([*command, "--players", "8"], env=environment()) as players:
        try:
            yield
            assert players.poll() is None, "the players met an error"
        finally:
            players.kill()


@contextmanager
def dashboard(url):
    """Reads a board over and over. Gives the list of what it saw, as {player: score}."""
    seen, done = [], threading.Event()

    def watch():
        with Visitor(url) as visitor:
            while not done.wait(0.005):
                rows = visitor.read("/v1/rankings/general/all-time")["items"]
                seen.append({row["player"]["id"]: row["score"] for row in rows})

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield seen
        assert thread.is_alive(), "a read of the board failed"
    finally:
        done.set()
        thread.join()


@pytest.mark.slow
def test_under_load_audits_stay_clean_and_rebuilds_and_backups_lose_nothing(run, tmp_path):
    site, data = run("up"), ("--data", tmp_path / "data")
    saved, backup = tmp_path / "fingerprint", tmp_path / "backup"
    with traffic(site.url), dashboard(site.url) as seen:
        until(lambda: seen and len(seen[-1]) >= 3, 120, "games to finish")
        first = fivefold_json("audit", "--save", saved, *data)
        fivefold_json("rebuild", *data)
        fivefold_json("backup", backup, *data)
        assert fivefold_json("reseed", *data)["failed"] == []
        fivefold_json("rebuild", *data)
        last = fivefold_json("audit", "--against", saved, "--jobs", 2, *data)
    assert last["games"] > first["games"]
    for before, after in pairwise(seen):
        assert all(after.get(player, -1) >= score for player, score in before.items())

    with Visitor(site.url) as visitor:
        # It is answered only after all that the players had sent.
        until(lambda: visitor.get("/readyz").is_success)
        fivefold_json("status", "--wait", *data)
        before = snapshots.public(visitor, seen[-1])
        fivefold_json("rebuild", *data)
        assert snapshots.public(visitor, seen[-1]) == before

    copy = ("--data", tmp_path / "copy")
    assert fivefold_json("restore", backup, *copy)["reseeded"] > 0
    assert fivefold_json("audit", "--against", saved, *copy)["ok"]


@pytest.mark.slow
def test_a_backup_goes_into_a_new_site_that_is_already_running(dealer, operator, run, tmp_path):
    ann = dealer.player("Ann")
    dealer.play(ann, totals=(20,))
    dealer.start(ann)
    operator("backup", tmp_path / "backup")
    site = run("up", "--partitions", 2)
    assert (
        fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "data")["reseeded"] == 1
    )
    with Visitor(site.url) as visitor:
        assert visitor.rank(ann, "general")["score"] == 20


@pytest.mark.parametrize("kind", GROUPS)
@pytest.mark.slow
def test_the_commands_work_on_a_cluster_and_behind_sentinels(kind, tmp_path):
    with GROUPS[kind](tmp_path / kind) as group:
        store = ("--redis-url", group.url)
        with Dealer(group.url, partitions=8) as dealer:
            players = [dealer.player(f"Player {number}") for number in range(16)]
            for player in players:
                dealer.play(player)
                dealer.send(dealer.start(player), player, Roll())
            fivefold_json("player", "ban", "player 3", *store)
            fivefold_json("rebuild", *store)
            before = snapshots.stored(dealer)
            assert len(dealer.board("general/all-time")) == 15
            fivefold_json("audit", "--save", tmp_path / "fingerprint", *store)
            assert fivefold_json("export", "--output", tmp_path / "export", *store)["games"] == 16
            fivefold_json("backup", tmp_path / "backup", *store)

            dealer.run(dealer.store.connection.ask_primaries("FLUSHALL"))
            assert fivefold_json("restore", tmp_path / "backup", *store)["reseeded"] == 16
            assert snapshots.stored(dealer) == before
            strays = {f"{partition:02x}{'0' * 18}" for partition in range(8)}
            for stray in strays:
                dealer.ask("XADD", game_keys.stream(stray), "0-*", "e", "stray")
        report = fivefold_json("audit", "--against", tmp_path / "fingerprint", *store, exits=1)
        assert (report["games"], {one["game"] for one in report["findings"]}) == (32, strays)
        servers = fivefold_json("status", *store)["servers"]
        assert len(servers) == {"cluster": 3, "sentinel": 1}[kind]
