"""Folders of backups: what they share, what they keep, and what goes wrong with them."""

import asyncio
import gzip
import itertools
import os
import resource
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from fivefold import times
from fivefold.features.games import keys as game_keys
from fivefold.features.games import sleep, snapshot
from fivefold.features.games.commands import Accept, Forfeit, Remove, Roll
from fivefold.features.games.state import fold
from fivefold.features.moderation import moderation, record, rule_sets, unrating
from fivefold.features.moderation.actions import Act
from fivefold.features.players import accounts, removal
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RULES, from_toml
from fivefold.status.gauges import gauges
from fivefold.status.reading import read_status
from fivefold.store.errors import StoreDown
from fivefold_ops.backup import adding, choosing, file_format, loading, saving, sharing
from fivefold_ops.backup.folder import Folder
from fivefold_ops.errors import CannotRun
from tests.archive.databases import InSQLite
from tests.fixtures import stores
from tests.ops.tampering import events_of
from tests.support.games import Dealer
from tests.support.house_rules import QUICK
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

MIRA = Act("Mira", "command", "A test")


@pytest.fixture
def archive(tmp_path):
    return InSQLite(tmp_path)


@pytest.fixture
def dealer(redis_url, archive):
    with Dealer(redis_url, partitions=2, archive_url=archive.url) as dealer:
        yield dealer


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "backups")


@pytest.fixture
def copy(folder, tmp_path):
    """Restores the folder into a new store. Gives the command's JSON, and a dealer there."""
    numbers = itertools.count()
    with ExitStack() as stack:

        def restore(*flags, source=folder.path):
            place = tmp_path / f"copy-{next(numbers)}"
            url, archive = stack.enter_context(RedisServer(place)).url, f"sqlite:{place}.sql"
            store = ("--redis-url", url, "--archive-url", archive)
            done = fivefold_json("restore", source, *flags, *store)
            assert fivefold_json("audit", *store)["games"] == done["games"]
            return done, stack.enter_context(Dealer(url, archive_url=archive))

        yield restore


def flags(dealer):
    return "--redis-url", dealer.url, "--archive-url", dealer.store.archive.url


def add(dealer, folder, keep=None):
    async def adding_one():
        async with folder.held_for_writing():
            return await adding.add(dealer.store, folder, keep, lambda *_: None)

    return dealer.run(adding_one())


def contents(folder):
    return {one.file: (folder.path / one.file).read_bytes() for one in folder.files()}


def games_in(chunks):
    pages = (one for one in chunks if isinstance(one, file_format.Games))
    return sorted(game.game for page in pages for game in page.games)


def newest_games(folder, at=None):
    with loading.checked(str(folder.path), at) as backup:
        return games_in(backup.read())


def added_games(folder, kind):
    """The games in the files of that kind which the newest backup wrote."""
    number = folder.backups()[-1].number
    new = (one.file for one in folder.files() if one.number == number and one.file.startswith(kind))
    return games_in(chunk for file in new for chunk in folder.read(file))


def quick_game(dealer, player):
    return dealer.send(dealer.start(player), player, Forfeit()).id


def put_to_sleep(dealer, *games):
    for game in games:
        dealer.run(sleep.put_to_sleep(dealer.store, game_keys.partition_of(game), [game]))


def state_of(dealer, player):
    return dealer.run(accounts.get(dealer.store, player)).state


def last_action(dealer):
    return dealer.run(record.read_page(dealer.store, "", 1)).items[0]


def test_a_backup_adds_only_new_history_and_changes_no_file(dealer, folder):
    ann = dealer.player("Ann")
    old, paused = quick_game(dealer, ann), dealer.start(ann)
    add(dealer, folder)
    before = contents(folder)
    dealer.archive()
    dealer.send(paused, ann, Forfeit())
    new = quick_game(dealer, ann)
    assert add(dealer, folder).games == 3
    assert added_games(folder, "history") == sorted([paused, new])
    assert newest_games(folder) == sorted([old, paused, new])
    assert contents(folder).items() > before.items()
    modes = {stat.S_IMODE(one.stat().st_mode) for one in (folder.path, *folder.path.rglob("*"))}
    assert modes == {0o600, 0o700}


def test_an_erased_players_name_and_address_age_out(dealer, folder):
    def has(text):
        packed = (one for name, one in contents(folder).items() if name.endswith(".gz"))
        return any(text in gzip.decompress(one) for one in packed)

    ann, bob = dealer.player("Annabel", email="annabel@example.com"), dealer.player("Bob")
    game = dealer.play(ann, bob).id
    put_to_sleep(dealer, waiting := dealer.start(ann, bob))
    add(dealer, folder, keep=2)
    dealer.run(moderation.erase(dealer.store, MIRA, ann))
    add(dealer, folder, keep=2)
    assert has(b"nnabel")
    add(dealer, folder, keep=2)
    assert not has(b"nnabel")
    assert (len(folder.backups()), newest_games(folder)) == (2, sorted([game, waiting]))


def test_small_files_are_merged_and_every_kept_backup_stays_whole(dealer, folder, monkeypatch):
    monkeypatch.setattr(sharing, "FILES_PER_MERGE", 3)
    ann, games = dealer.player(), []
    for _ in range(14):
        games.append(quick_game(dealer, ann))
        assert add(dealer, folder, keep=2).games == len(games)
        for taken, expected in zip(folder.backups()[::-1], (games, games[:-1]), strict=False):
            assert games_in(choosing.read(folder, folder.manifest(taken))) == sorted(expected)
    assert [part.level for part in folder.manifest(folder.backups()[-1]).history] == [2, 1, 0, 0]
    assert len(folder.files()) <= 10


def test_a_long_history_is_split_into_files(dealer, folder, monkeypatch):
    monkeypatch.setattr(adding, "FILE_BYTES", 1)
    ann = dealer.player()
    games = [quick_game(dealer, ann) for _ in range(3)]
    dealer.run(moderation.ban(dealer.store, MIRA, ann))
    add(dealer, folder)
    assert len(folder.manifest(folder.backups()[0]).history) > 1
    assert newest_games(folder) == sorted(games)


def test_a_sleeping_game_is_copied_once_for_each_sleep(dealer, folder):
    ann = dealer.player()
    games = again, awake, ended, *_ = [dealer.start(ann) for _ in range(6)]
    put_to_sleep(dealer, *games)
    add(dealer, folder)
    assert (add(dealer, folder).games, added_games(folder, "asleep")) == (6, [])
    for game, command in ((again, Roll()), (awake, Roll()), (ended, Forfeit())):
        dealer.send(game, ann, command)
    put_to_sleep(dealer, again)
    saved = add(dealer, folder)
    assert (added_games(folder, "asleep"), saved.warnings) == ([again], [])
    with loading.checked(str(folder.path)) as backup:
        pages = [one for one in backup.read() if isinstance(one, file_format.Games)]
    found = sorted((one.game, len(one.entries) // 2) for page in pages for one in page.games)
    assert found == sorted((game, len(events_of(dealer, game))) for game in games)
    assert saved.events == sum(count for _, count in found)


def test_an_open_game_that_has_lost_its_seed_is_still_saved(dealer, folder):
    game = dealer.start(dealer.player())
    add(dealer, folder)
    dealer.ask("HDEL", game_keys.partition_of(game).seeds, game)
    assert game in add(dealer, folder).warnings[0]
    assert newest_games(folder) == [game]


def test_a_log_that_has_lost_its_end_is_warned_of(dealer, folder):
    log = game_keys.partition_of(quick_game(dealer, dealer.player())).log
    dealer.ask("XDEL", log, "0-2")
    assert "has nothing at entry 2" in add(dealer, folder).warnings[0]


def test_a_store_that_is_emptied_meanwhile_gives_no_backup(dealer, folder, monkeypatch):
    async def flush_first(store, now, tally, in_redis=saving.in_redis):
        await store.connection.one("any", "FLUSHALL")
        async for chunk in in_redis(store, now, tally):
            yield chunk

    dealer.player()
    add(dealer, folder)
    before = contents(folder)
    monkeypatch.setattr(saving, "in_redis", flush_first)
    with pytest.raises(StoreDown, match="emptied"):
        add(dealer, folder, keep=1)
    assert contents(folder) == before


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("harm", [Path.unlink, flip, lambda path: path.write_bytes(b"")])
def test_a_bad_file_is_named_and_the_next_backup_does_without_it(dealer, folder, harm, tmp_path):
    ann = dealer.player()
    games = [quick_game(dealer, ann)]
    first = add(dealer, folder)
    games += (quick_game(dealer, ann), dealer.start(ann))
    put_to_sleep(dealer, games[-1])
    add(dealer, folder)
    for one in (one for one in folder.files() if one.number == 2):
        if harm is Path.unlink and one.file.startswith("taken"):
            continue
        harmed = Folder(shutil.copytree(folder.path, tmp_path / one.file))
        harm(harmed.path / one.file)
        with pytest.raises(CannotRun, match=f"(?s){one.file} is .*--at {first.at}"):
            newest_games(harmed)
        assert newest_games(harmed, times.from_text(first.at)) == games[:1]
        add(dealer, harmed)
        assert newest_games(harmed) == sorted(games)


def test_every_shared_file_has_its_turn_to_be_read(dealer, folder, monkeypatch):
    monkeypatch.setattr(sharing, "_READ_BYTES", 1)
    ann, games = dealer.player(), []
    for number in range(8):
        games.append(quick_game(dealer, ann))
        add(dealer, folder)
        if number == 3:
            # A disk that decays changes neither a file's size nor its time.
            flip(path := folder.path / folder.manifest(folder.backups()[-1]).history[-1].file)
            os.utime(path, ns=(0, 0))
    assert newest_games(folder) == sorted(games)


@pytest.mark.parametrize("table", ["streams", "sleeping"])
def test_a_game_that_could_not_be_read_is_saved_once_it_can_be(dealer, folder, archive, table):
    ann = dealer.player()
    games = [quick_game(dealer, ann), dealer.start(ann)]
    dealer.archive()
    put_to_sleep(dealer, games[1])
    [(whole,)] = archive.sql(f"SELECT events FROM {table}")
    archive.sql(f"UPDATE {table} SET events = ?", b"decayed")
    [warning] = add(dealer, folder).warnings
    assert add(dealer, folder).warnings == [warning]
    assert added_games(folder, "history") == added_games(folder, "asleep") == []
    archive.sql(f"UPDATE {table} SET events = ?", whole)
    assert add(dealer, folder).warnings == []
    assert newest_games(folder) == sorted(games)


def test_a_backup_with_no_keep_deletes_none_that_the_last_would_keep(dealer, folder, monkeypatch):
    monkeypatch.setattr(adding, "DEFAULT_KEEP", 2)
    counts = []
    for keep in (3, 3, 3, None, None, 1, None, None):
        add(dealer, folder, keep)
        counts.append(len(folder.backups()))
    assert counts == [1, 2, 3, 3, 3, 1, 2, 2]


@pytest.mark.slow
def test_a_restore_refuses_an_archive_that_has_only_sleeping_games(dealer, folder, tmp_path):
    put_to_sleep(dealer, game := dealer.start(ann := dealer.player()))
    add(dealer, folder)
    with RedisServer(tmp_path / "trial") as server:
        trial = ("--redis-url", server.url, "--archive-url", dealer.store.archive.url)
        assert "holds history" in fivefold_json("restore", folder.path, *trial, exits=2)["error"]
    assert dealer.send(game, ann, Roll()).dice


def test_a_guest_who_is_set_aside_is_in_the_backup(dealer, folder):
    guest = dealer.run(accounts.get(dealer.store, dealer.player()))
    dealer.run(removal.set_aside(dealer.store, guest.id, accounts.encode(guest)))
    # Its token was checked just before, so its account is about to be put back.
    dealer.start(guest.id)
    add(dealer, folder)
    with loading.checked(str(folder.path)) as backup:
        pages = [one for one in backup.read() if isinstance(one, file_format.Accounts)]
    assert any(guest.id.encode() in page.accounts for page in pages)


def test_an_interrupted_backup_leaves_the_folder_as_it_was(dealer, folder, monkeypatch):
    ann = dealer.player()
    add(dealer, folder)
    (folder.path / "history" / "notes.txt").write_text("mine")
    before = set(folder.path.rglob("*"))
    quick_game(dealer, ann)
    put_to_sleep(dealer, dealer.start(ann))

    async def interrupt(*_):
        raise asyncio.CancelledError

    monkeypatch.setattr(snapshot, "read_asleep", interrupt)
    with pytest.raises(asyncio.CancelledError):
        add(dealer, folder, keep=1)
    assert set(folder.path.rglob("*")) == before


def test_another_site_cannot_push_the_backups_out(dealer, folder, tmp_path):
    add(dealer, folder)
    before = contents(folder)
    refused = pytest.raises(CannotRun, match="another site")
    with RedisServer(tmp_path / "other") as server, Dealer(server.url) as other, refused:
        add(other, folder, keep=1)
    assert contents(folder) == before


def test_erasures_in_an_unreadable_later_file_stop_a_restore(dealer, folder):
    ann = dealer.player("Ann")
    add(dealer, folder)
    dealer.run(moderation.erase(dealer.store, MIRA, ann))
    add(dealer, folder)
    first, second = folder.backups()
    [part] = folder.manifest(second).history
    manifest = second.path.read_bytes()
    # Half copied, one way and then the other.
    second.path.unlink()
    assert [one.target for one in choosing.read_actions(folder, first)] == [ann]
    second.path.write_bytes(manifest)
    (folder.path / part.file).unlink()
    with pytest.raises(CannotRun, match=f"{part.file} is missing. It may hold erasures"):
        choosing.read_actions(folder, first)


@pytest.mark.slow
def test_a_restore_goes_back_but_keeps_erasures_and_bans(dealer, folder, copy):
    players = gone, wronged, banned, pardoned, lifted = [
        dealer.player(n) for n in ["Ann", "Bob", "Cat", "Dan", "Eve"]
    ]
    dealer.play(gone, wronged)
    dice = dealer.send(paused := dealer.start(wronged), wronged, Roll()).dice
    put_to_sleep(dealer, paused, dealer.start(wronged, pardoned))
    dealer.run(moderation.ban(dealer.store, MIRA, lifted))
    at = add(dealer, folder).at
    quick_game(dealer, gone)
    for act, player in [
        (moderation.erase, gone),
        (moderation.ban, banned),
        (moderation.ban, pardoned),
        (moderation.unban, pardoned),
        (moderation.unban, lifted),
        (moderation.erase, wronged),
    ]:
        dealer.run(act(dealer.store, MIRA, player))
    mistake = last_action(dealer).id
    dealer.run(rule_sets.add(dealer.store, MIRA, quick := from_toml(QUICK, RULES)))
    add(dealer, folder)

    typed = datetime.fromisoformat(at).astimezone(timezone(timedelta(hours=2)))
    back = ("--at", f" {typed:%Y-%m-%d %H:%M:%S.%f %z} ")
    listed = fivefold("restore", folder.path, *back, "--dry-run").stdout
    assert f"{mistake} erase {wronged}" in listed
    for bad, cause in ((("--skip", "0" * 12), "No action"), (("--at", "2020-01-01"), at)):
        assert cause in fivefold_json("restore", folder.path, *bad, "--dry-run", exits=2)["error"]

    done, restored = copy(*back, "--skip", f" {mistake.upper()}")
    assert (done["games"], done["at"]) == (3, at)
    assert [(one["type"], one["target"]) for one in done["reapplied"]] == [
        ("erase", gone),
        ("ban", banned),
    ]
    assert [one["action"]["id"] for one in done["skipped"]] == [mistake]
    assert [state_of(restored, one) for one in players] == [
        "erased",
        "active",
        "banned",
        "active",
        "banned",
    ]
    assert fold(paused, events_of(restored, paused)).dice == dice

    # The store remembers what was skipped.
    again = fivefold_json("reapply", folder.path, *flags(restored))
    assert [one["type"] for one in again["reapplied"]] == ["unban", "add_rules"]
    assert state_of(restored, wronged) == "active"
    added = restored.run(catalogue.read(restored.store, "quick")).rules
    assert added.description == quick.description

    # So does the folder, once that store has been backed up into it. A trial teaches it nothing.
    assert mistake in fivefold("restore", folder.path, *back, "--dry-run").stdout
    add(restored, folder)
    # An action that was done again is still listed with the time at which it was first done.
    (erasure,) = [line for line in listed.splitlines() if f"erase {gone}" in line]
    assert erasure in fivefold("restore", folder.path, *back, "--dry-run").stdout
    done, second = copy(*back)
    assert [one["action"]["id"] for one in done["skipped"]] == [mistake]
    assert [state_of(second, one) for one in players[:3]] == ["erased", "active", "banned"]

    _, undone = copy(*back, "--reapply", "off")
    assert [state_of(undone, one) for one in players] == ["active"] * 4 + ["banned"]
    record_file = folder.path.with_name("record.json")
    record_file.write_text(fivefold("actions", "--all", "--json", *flags(dealer)).stdout)
    fivefold_json("reapply", record_file, "--skip", mistake, *flags(undone))
    assert [state_of(undone, one) for one in players[:3]] == ["erased", "active", "banned"]
    assert undone.run(catalogue.read(undone.store, "quick")).rules == quick


@pytest.mark.slow
def test_a_skip_that_came_too_late_does_not_undo_the_erasure_at_a_restore(dealer, folder, copy):
    gone = dealer.player("Gone")
    at = add(dealer, folder).at
    dealer.run(moderation.erase(dealer.store, MIRA, gone))
    add(dealer, folder)
    fivefold_json("reapply", folder.path, "--skip", last_action(dealer).id, *flags(dealer))
    assert state_of(dealer, gone) == "erased"
    add(dealer, folder)
    assert state_of(copy("--at", at)[1], gone) == "erased"


@pytest.mark.slow
def test_an_older_store_is_backed_up_into_a_folder_before_and_after_its_migration(
    redis_url, folder, copy, tmp_path
):
    stores.load("format-2", redis_url)
    archive = stores.archive_of("format-2", tmp_path)
    store = ("--redis-url", redis_url, "--archive-url", archive)
    old = fivefold_json("backup", "--into", folder.path, *store)
    with Dealer(redis_url, archive_url=archive) as migrated:
        assert migrated.run(read_status(migrated.store)).backup_age_seconds is not None
        assert add(migrated, folder).games == old["games"]
    assert copy("--at", old["at"])[0]["games"] == old["games"]


@pytest.mark.slow
def test_a_site_that_was_set_back_goes_on_in_the_same_folder(dealer, folder, copy):
    ann = dealer.player()
    shared = [quick_game(dealer, ann), dealer.start(ann)]
    put_to_sleep(dealer, shared[1])
    at = add(dealer, folder).at
    undone = [quick_game(dealer, ann) for _ in range(3)]
    last = add(dealer, folder).at
    _, restored = copy("--at", at)
    # So many that its logs outgrow those in the folder.
    later = [quick_game(restored, ann) for _ in range(20)]
    add(restored, folder)
    assert added_games(folder, "history") == sorted(later)
    assert newest_games(folder, times.from_text(last)) == sorted(shared + undone)
    assert newest_games(folder) == sorted(shared + later)
    assert copy()[0]["games"] == 22


@pytest.mark.slow
def test_backups_at_once_take_turns_and_one_that_fills_the_disk_is_not_good(dealer, folder):
    def back_up(_=None, **details):
        return fivefold_json("backup", "--into", folder.path, *flags(dealer), **details)

    def age():
        found = gauges(dealer.store, dealer.run(read_status(dealer.store)))
        return next(one.values[""] for one in found if one.name == "fivefold_backup_age_seconds")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    games = [dealer.play(ann).id for ann in [dealer.player()] for _ in range(60)]
    error = back_up(exits=2, preexec_fn=small_disk)["error"]
    assert ("Cannot write" in error, folder.files(), age()) == (True, [], float("inf"))
    with ThreadPoolExecutor() as pool:
        assert [one["games"] for one in pool.map(back_up, range(3))] == [60] * 3
    assert [one.number for one in folder.backups()] == [1, 2, 3]
    assert (newest_games(folder), age() < 600) == (sorted(games), True)
    assert "The last good backup is 0:0" in fivefold("status", *flags(dealer)).stdout
    part = folder.path / folder.manifest(folder.backups()[0]).redis.file
    assert "only a part" in fivefold_json("restore", part, "--dry-run", exits=2)["error"]


@pytest.mark.slow
def test_up_backs_up_on_a_schedule_and_refuses_another_sites_folder(run, folder, tmp_path):
    schedule = ("--backup-into", folder.path, "--backup-every", 1, "--backup-keep", 2)
    run("up", "--bots", "off", *schedule)
    until(lambda: [one for one in folder.backups() if one.number >= 3], 60, "three backups")
    until(lambda: len(folder.backups()) == 2, 60, "the oldest to go")
    other = ("--data", tmp_path / "emptied", "--port", 0)
    assert "another site" in fivefold("up", *schedule, *other).stderr


@pytest.mark.slow
def test_a_schedule_keeps_what_the_folder_kept_and_status_tells_of_its_failure(run, dealer, folder):
    def failures():
        warnings = dealer.run(read_status(dealer.store)).warnings
        return [one for one in warnings if "scheduled backup failed" in one]

    add(dealer, folder, keep=500)
    run("up", "--bots", "off", "--backup-into", folder.path, "--backup-every", 1, *flags(dealer))
    until(lambda: len(folder.backups()) > 1, 60, "a scheduled backup")
    assert folder.newest()[1].keep == 500

    with folder.held_for_reading():
        (stranger := folder.path / "redis/00000001-00000000-00000000.gz").touch()
    until(failures, 60, "a warning")
    assert "another site" in failures()[0]
    stranger.unlink()
    until(lambda: not failures(), 60, "a good backup")


@pytest.mark.slow
def test_a_backup_says_how_far_back_the_folder_goes(dealer, folder):
    *_, oldest = [add(dealer, folder).at for _ in range(3)]
    said = fivefold("backup", "--into", folder.path, "--keep", 2, *flags(dealer)).stdout
    assert f"The folder has 2 backups, back to {oldest}. Deleted 2 older backups." in said


@pytest.mark.slow
@pytest.mark.parametrize(("end", "again"), [(Forfeit(), []), (Remove(), ["unrate"])])
def test_reapply_unrates_only_a_duel_that_is_cut_short_here_too(dealer, folder, copy, end, again):
    ann, bob = dealer.player("Ann"), dealer.player("Bob")
    dealer.send(duel := dealer.start(ann, bob), bob, Accept())
    at = add(dealer, folder).at
    dealer.run(moderation.ban(dealer.store, MIRA, ann))
    mistake = last_action(dealer).id
    dealer.run(unrating.expect(dealer.store, ann, [duel]))
    dealer.send(duel, ann, Remove())
    dealer.run(unrating.settle(dealer.store))
    assert last_action(dealer).type == "unrate"
    add(dealer, folder)

    _, restored = copy("--at", at, "--skip", mistake)
    restored.send(duel, ann, end)
    done = fivefold_json("reapply", folder.path, *flags(restored))
    assert [one["type"] for one in done["reapplied"]] == again
    assert restored.run(unrating.among(restored.store, [duel])) == ({duel} if again else set())


@pytest.mark.slow
def test_without_the_archive_a_file_leaves_sleeping_games_out(dealer, folder, copy, tmp_path):
    ann, bob = dealer.player(), dealer.player()
    lost, kept = dealer.start(ann, bob), [dealer.start(ann, bob), dealer.play(ann, bob).id]
    put_to_sleep(dealer, lost)
    fivefold_json("backup", tmp_path / "whole", *flags(dealer))
    assert copy(source=tmp_path / "whole")[0]["games"] == 3
    without = ("--redis-url", dealer.url, "--archive-url", "off")
    refusal = fivefold_json("backup", "--into", folder.path, *without, exits=2)["error"]
    assert "only whole backups" in refusal
    saved = fivefold_json("backup", tmp_path / "rest", *without, exits=1)
    assert "1 sleeping game" in saved["lacks"]
    assert copy(source=tmp_path / "rest")[0]["games"] == len(kept)
