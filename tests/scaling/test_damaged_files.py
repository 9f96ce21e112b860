"""An embedded store whose files are not as it left them is never served."""

import shutil

import psutil
import pytest

from fivefold.store import keys
from fivefold_ops.embedded import inspection, last_seen, manifest
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.inspection import Lost
from tests.scaling.test_no_room import running_here
from tests.scaling.test_restarts import ask_embedded, embedded_in, tear
from tests.support.games import Dealer
from tests.support.processes import fivefold_json
from tests.support.redis_server import connect
from tests.support.waiting import until

GAMES = 12


def rewrite(url):
    with connect(url) as store:
        store.bgrewriteaof()
        until(lambda: not store.info("persistence")["aof_rewrite_in_progress"])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two games in the base, and ten in the increment. `older` is its journal before those."""
    data = tmp_path_factory.mktemp("original")
    with running_here(embedded_in(data)) as url, Dealer(url) as dealer:
        for number in range(GAMES):
            if number == 2:
                shutil.copytree(Folder(data).journal, data / "older")
                rewrite(url)
            dealer.play(dealer.player())
    return data


@pytest.fixture
def folder(original, tmp_path):
    return Folder(shutil.copytree(original, tmp_path / "data"))


def increment(folder):
    return max(folder.journal.glob("*.incr.aof"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.journal.glob("*")}


def drop_the_increments_line(folder):
    manifest.write(folder.journal, manifest.listed(folder.journal)[:1])


def zero_the_second_half(folder):
    content = increment(folder).read_bytes()
    increment(folder).write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def cut_at_a_commit(folder):
    content = increment(folder).read_bytes()
    increment(folder).write_bytes(content[: content.index(b"*1\r\n$5\r\nMULTI", 9000)])


def put_older_files_back(folder):
    shutil.rmtree(folder.journal)
    (folder.root / "older").rename(folder.journal)


DAMAGE = {
    "is missing or empty": lambda folder: (folder.journal / manifest.NAME).unlink(),
    "does not list": drop_the_increments_line,
    "holds no data": lambda folder: shutil.rmtree(folder.journal),
    "incr.aof is missing": lambda folder: increment(folder).unlink(),
    "base.rdb has 0 bytes": lambda folder: max(folder.journal.glob("*.rdb")).write_bytes(b""),
    r"has [\d,]+ bytes, but had [\d,]+": cut_at_a_commit,
    r"the first [\d,]+ can be used and the other [\d,]+ cannot": zero_the_second_half,
    "files are older": put_older_files_back,
}


@pytest.mark.parametrize(("said", "damage"), DAMAGE.items())
def test_it_is_refused_with_nothing_touched(folder, said, damage):
    damage(folder)
    before = contents(folder)
    with pytest.raises(Lost, match=said):
        ask_embedded(folder.root, "PING")
    assert contents(folder) == before


def test_with_no_note_of_the_last_run_the_limit_is_one_write(folder):
    folder.last_seen.unlink()
    tear(folder.root, bytes(inspection.MOST_TORN))
    assert ask_embedded(folder.root, "EXISTS", keys.META) == 1
    tear(folder.root, bytes(inspection.MOST_TORN + 1))
    with pytest.raises(Lost, match="more than one unfinished write"):
        ask_embedded(folder.root, "PING")


def test_a_lost_manifest_stops_every_command_and_is_repaired_with_no_loss(folder):
    (folder.journal / manifest.NAME).unlink()
    data = ("--data", folder.root)
    for command in (("up", "--port", 0), ("audit",)):
        assert "`fivefold repair`" in fivefold_json(*command, *data, exits=2)["error"]
    assert fivefold_json("repair", *data)["lost"] is False
    assert fivefold_json("audit", *data)["games"] == GAMES


def test_a_loss_is_taken_only_when_the_operator_accepts_it(folder):
    zero_the_second_half(folder)
    data, before = ("--data", folder.root), contents(folder)
    assert "--accept-loss" in fivefold_json("repair", *data, exits=2)["error"]
    assert contents(folder) == before
    assert fivefold_json("repair", "--accept-loss", *data)["lost"] is True
    assert 2 < fivefold_json("audit", *data)["games"] < GAMES
    assert ask_embedded(folder.root, "HEXISTS", keys.META, "epochs")


def test_a_store_that_was_flushed_does_not_begin_again_by_itself(folder):
    ask_embedded(folder.root, "FLUSHALL")
    assert last_seen.read(folder).store
    with pytest.raises(Lost, match="has been emptied"):
        ask_embedded(folder.root, "PING")


def test_a_killed_rewrite_is_reported_and_its_draft_removed(folder):
    with running_here(embedded_in(folder.root)) as url, connect(url) as store:
        server = psutil.Process(store.info()["process_id"])
        store.config_set("rdb-key-save-delay", 100_000)
        store.bgrewriteaof()
        [draft] = until(lambda: list(folder.store.glob("temp-rewriteaof-*")))
        [rewriter] = server.children()
        rewriter.kill()
        until(lambda: store.info("persistence")["aof_last_bgrewrite_status"] == "err")
        [warning] = fivefold_json("status", "--redis-url", url)["warnings"]
        assert "last rewrite of the append-only file failed" in warning
    # A server that dies with its rewriter cannot remove the draft itself.
    draft.write_bytes(b"an erased account")
    ask_embedded(folder.root, "PING")
    assert not draft.exists()
