"""The embedded store's files stay whole while it runs, and forget those who are erased."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from fivefold.features.players import scrubbing
from fivefold.store.connection import Connection
from fivefold_ops.embedded import program
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.errors import CannotRun
from tests.scaling.test_damaged_files import increment
from tests.support import redis_server
from tests.support.nodes import Node
from tests.support.processes import fivefold_json
from tests.support.redis_server import connect
from tests.support.waiting import until


def replace_with_a_copy(folder):
    shutil.move(shutil.copy(increment(folder), folder.store / "copy"), increment(folder))


LOSSES = [
    lambda folder: increment(folder).unlink(),
    lambda folder: next(folder.journal.glob("*.base.*")).unlink(),
    lambda folder: next(folder.journal.glob("*.manifest")).unlink(),
    lambda folder: shutil.rmtree(folder.journal),
    replace_with_a_copy,
]


@pytest.mark.slow
def test_a_file_that_is_lost_under_a_running_site_is_written_again(run, guest, tmp_path):
    up, folder = run("up", "--bots", "off"), Folder(tmp_path / "data")
    ann, games = guest(up.url), []
    for count, lose in enumerate(LOSSES, 1):
        games.append(ann.start())
        until(lambda: increment(folder).name in folder.last_seen.read_text())
        lose(folder)
        until(lambda count=count: up.log_text().count("wrote the store's files again") == count)
        until(lambda: ann.get("/readyz").is_success)
    games.append(ann.start())
    up.kill()
    up.start()
    assert [ann.read(f"/v1/games/{game['id']}") for game in games] == games


def test_a_file_that_is_lost_just_before_a_stop_is_written_again(run, guest, tmp_path):
    up = run("up", "--bots", "off")
    game = guest(up.url).start()
    increment(Folder(tmp_path / "data")).unlink()
    up.stop()
    assert fivefold_json("history", game["id"], "--data", tmp_path / "data")


@pytest.mark.slow
def test_with_its_whole_folder_gone_the_store_acknowledges_nothing(run, guest, tmp_path):
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    game = ann.start()
    shutil.rmtree(tmp_path / "data" / "store")
    until(lambda: "cannot look after the store's files" in up.log_text())
    assert ann.try_to("roll", game).status_code == 503


def holders(root, player):
    wanted = [text.casefold().encode() for text in (player.name, player.email)]
    found = []
    for path in filter(Path.is_file, root.rglob("*")):
        # A running store replaces its files.
        with suppress(FileNotFoundError):
            if any(one in path.read_bytes().lower() for one in wanted):
                found.append(path.name)
    return found


def test_no_file_holds_an_erased_player_soon_after_or_after_a_clean_stop(run, guest, tmp_path):
    up, folder = run("up", "--bots", "off"), Folder(tmp_path / "data")
    with connect(folder.url()) as store:
        store.config_set("rdbcompression", "no")
    ann, bob, eve = (guest(up.url).register() for _ in range(3))
    ann.challenge(bob)
    (folder.store / "torn-end-1").write_text(ann.email)
    assert len(holders(folder.store, ann)) == 2

    assert ann.delete("/v1/me").is_success
    until(lambda: not holders(folder.store, ann), 60)

    assert bob.delete("/v1/me").is_success
    assert holders(folder.store, bob)
    up.stop()
    assert holders(folder.store, bob) == []

    assert holders(folder.store, eve)
    fivefold_json("player", "erase", eve.id, "--yes", "--data", folder.root)
    assert holders(folder.store, eve) == []


def scrub(url):
    async def run():
        connection = Connection(url)
        await scrubbing.scrub(connection)
        await connection.close()

    asyncio.run(run())


@pytest.mark.slow
def test_another_store_and_its_replica_are_asked_to_forget(run, guest, tmp_path):
    plain = "rdbcompression no"
    with (
        Node(tmp_path / "servers/primary", [plain]) as primary,
        Node(tmp_path / "servers/replica", [plain, f"replicaof 127.0.0.1 {primary.port}"]),
    ):
        url = f"redis://{primary.address}"
        until(lambda: "state=online" in primary.fields("INFO").get("slave0", ""))
        gateway = run("gateway", "--redis-url", url)
        ann, bob = (guest(gateway.url).register() for _ in range(2))
        fivefold_json("player", "erase", ann.id, "--yes", "--redis-url", url)
        assert len(holders(tmp_path / "servers", ann)) == 2
        scrub(url)
        assert holders(tmp_path / "servers", ann) == []

        primary.ask("ACL", "SETUSER", "default", "-bgrewriteaof")
        fivefold_json("player", "erase", bob.id, "--yes", "--redis-url", url)
        scrub(url)
        assert holders(tmp_path / "servers", bob)


@pytest.mark.parametrize("new_one_works", [True, False])
def test_a_cached_server_that_fails_once_is_left_for_the_sites_that_run_it(
    new_one_works, tmp_path, monkeypatch
):
    real, cached = redis_server.program(), tmp_path / "fivefold/redis/bin/redis-server"
    cached.parent.mkdir(parents=True)
    cached.write_text("#!/bin/sh\nexit 1\n")
    cached.chmod(0o755)

    async def download(prefix):
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin/redis-server").symlink_to(real if new_one_works else cached)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(program, "_install", download)
    if new_one_works:
        found = asyncio.run(program.find_program())
        assert found.resolve() == real.resolve()
        assert asyncio.run(program.find_program()) == found
    else:
        with pytest.raises(CannotRun, match="does not run here"):
            asyncio.run(program.find_program())
    assert cached.exists()
    assert len(list(tmp_path.glob("fivefold/*/bin"))) == 1 + new_one_works
