"""SQLite's files, as they get deleted, copied and put back."""

import asyncio
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from fivefold.features.games import keys as game_keys
from fivefold.store.archive import ArchiveDown, _wal
from fivefold.store.errors import StoreError
from tests.support.games import Dealer


@pytest.fixture
def file(tmp_path):
    (tmp_path / "archive").mkdir()
    return tmp_path / "archive" / "games.sqlite3"


@pytest.fixture
def dealer(redis_url, file):
    with Dealer(redis_url, partitions=1, archive_url=f"sqlite:{file}") as dealer:
        dealer.ann = dealer.player()
        archive_a_game(dealer)
        yield dealer


def archive_a_game(dealer):
    dealer.play(dealer.ann)
    dealer.archive()


def beside(file, suffix):
    return Path(f"{file}{suffix}")


def games_after_a_kill(file):
    """In the main file alone."""
    with closing(_wal.connect(file, "immutable=1")) as database:
        return database.execute("SELECT count(*) FROM streams").fetchone()[0]


@pytest.mark.parametrize("suffixes", [["-wal"], ["-shm"], ["-wal", "-shm"]])
def test_deleting_the_other_files_loses_nothing(dealer, file, suffixes):
    for suffix in suffixes:
        beside(file, suffix).unlink()
    assert games_after_a_kill(file) == 1
    archive_a_game(dealer)
    assert games_after_a_kill(file) == 2


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda old, file: file.unlink(), "does not exist"),
        (lambda old, file: old.replace(file), "is behind its store"),
        (shutil.copyfile, "is behind its store"),
    ],
    ids=["deleted", "replaced", "overwritten"],
)
def test_without_its_file_the_archiver_says_so_and_deletes_nothing(dealer, file, mishap, cause):
    old = shutil.copy(file, beside(file, ".old"))
    archive_a_game(dealer)
    mishap(old, file)

    async def noticed(logged):
        async with asyncio.timeout(30):
            while not logged:
                await asyncio.sleep(0.05)

    with capture_logs() as logged:
        dealer.run(noticed(logged))
    assert cause in logged[0]["reason"]
    game = dealer.play(dealer.ann).id
    with pytest.raises(ArchiveDown, match=cause):
        dealer.archive()
    assert dealer.ask("EXISTS", game_keys.stream(game))


def test_a_reader_sees_new_writes_without_connecting_again(dealer, file, monkeypatch):
    def games():
        return dealer.run(dealer.store.archive.fetch("SELECT count(*) FROM games"))[0][0]

    assert games() == 1
    checked = []
    monkeypatch.setattr(_wal, "check", checked.append)
    for count in (2, 3, 4):
        archive_a_game(dealer)
        assert games() == count
    assert checked == []


def killed_copy(dealer, file, monkeypatch, folder):
    """The files as a kill leaves them between a commit and its checkpoint."""
    checkpoint = _wal.checkpoint

    def copy_first(database):
        if beside(file, "-wal").stat().st_size:
            shutil.copytree(file.parent, folder)
        checkpoint(database)

    with monkeypatch.context() as patched:
        patched.setattr(_wal, "checkpoint", copy_first)
        archive_a_game(dealer)
    return folder / file.name


@pytest.mark.parametrize("counts_writes", [True, False], ids=["today's", "the release's"])
@pytest.mark.parametrize("copied_by", ["cp", "VACUUM"])
def test_an_old_file_beside_a_newer_wal_is_refused_unchanged(
    redis_url, file, tmp_path, monkeypatch, counts_writes, copied_by
):
    if not counts_writes:
        monkeypatch.setattr(_wal, "count_write", lambda database: None)
    with Dealer(redis_url, partitions=1, archive_url=f"sqlite:{file}") as dealer:
        dealer.ann, old = dealer.player(), tmp_path / "old"
        archive_a_game(dealer)
        if copied_by == "cp":
            shutil.copy(file, old)
        else:
            with closing(sqlite3.connect(file)) as database:
                database.execute("VACUUM INTO ?", [str(old)])
        for _ in range(40):
            dealer.play(dealer.ann)
        dealer.archive()
        killed = killed_copy(dealer, file, monkeypatch, tmp_path / "killed")

    right, wal = killed.read_bytes(), beside(killed, "-wal").read_bytes()
    shutil.copyfile(old, killed)
    with (
        pytest.raises(StoreError, match="does not fit"),
        Dealer(redis_url, archive_url=f"sqlite:{killed}"),
    ):
        pass
    assert (killed.read_bytes(), beside(killed, "-wal").read_bytes()) == (old.read_bytes(), wal)

    killed.write_bytes(right)
    with Dealer(redis_url, archive_url=f"sqlite:{killed}") as dealer:
        assert dealer.run(dealer.store.archive.fetch("SELECT count(*) FROM games")) == [(42,)]


def test_nothing_is_written_while_another_process_writes_or_checkpoints(dealer, file, monkeypatch):
    monkeypatch.setattr(_wal, "BUSY_SECONDS", 0.05)
    dealer.play(dealer.ann)
    with _wal.sole_writer(file), pytest.raises(ArchiveDown, match="locked"):
        dealer.archive()
    assert (games_after_a_kill(file), beside(file, "-wal").stat().st_size) == (1, 0)
    assert dealer.archive() == 2


def test_no_name_or_address_reaches_the_archive(dealer, file):
    """So an erasure has nothing to remove from it."""
    zoe = dealer.player("Zenobia", email="zenobia@example.org")
    dealer.play(zoe, dealer.player("Zenobia's rival"))
    dealer.project()
    dealer.archive()
    packed = dealer.run(dealer.store.archive.fetch("SELECT events FROM streams"))
    content = b"".join([file.read_bytes(), *(zlib.decompress(one) for (one,) in packed)])
    assert (zoe.encode() in content, b"enobia" in content) == (True, False)
