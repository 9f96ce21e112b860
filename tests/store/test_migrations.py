"""Stores that the releases wrote, from their fixtures and from their own running services."""

import asyncio
import gzip
import itertools

import msgspec
import pytest

from fivefold.engine import projections
from fivefold.features.boards.rows import BOARDS
from fivefold.features.games import solos
from fivefold.features.players.profiles import PROFILES
from fivefold.migrations import older_processes
from fivefold.migrations.running import migrate
from fivefold.store import keys, leases
from fivefold.store.errors import StoreError
from fivefold.store.meta import BACKED_UP_AT, FORMAT
from fivefold.store.opening import StoreSettings, open_store
from tests.fixtures import stores
from tests.invitations.test_links import invite, listed, path
from tests.support import release
from tests.support.games import Dealer
from tests.support.players import PASSWORD, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer, connect
from tests.support.waiting import until

EXPIRY = 4_000_000_000_000


@pytest.fixture
def short_wait(monkeypatch):
    """The looks for older processes follow each other at once."""
    monkeypatch.setattr(leases, "HEARTBEAT_SECONDS", 0)


def on_store(url, work):
    async def opened():
        async with open_store(StoreSettings(url), allow_older=True) as store:
            return await work(store)

    return asyncio.run(opened())


def load_with_links(url):
    """Format 1's fixture, with an open link, a taken one and a damaged one."""
    players = stores.load("format-1", url)["players"]
    offer = {"player": players["ann"], "rules": "general", "practice": False}
    offer |= {"turn_seconds": None, "key": "key"}
    links = [msgspec.msgpack.encode(offer | {"taker": one}) for one in (None, players["bob"])]
    with connect(url) as client:
        for number, link in enumerate([*links, b"\xc1"]):
            client.set(f"fivefold:{{{number:032}}}:invitation", link, pxat=EXPIRY)


def contents(url):
    """All but the fences, which name their writer, and the time of the migration."""
    with connect(url) as client:
        found = (words for words in stores.commands(client) if not words[1].endswith(b":cursor"))
        found = (words[:3] if words[2] == b"upgraded" else words for words in found)
        # Links are adopted in any order, so the ids in their log differ.
        return sorted(w[:2] + w[3:] if w[1] == b"fivefold:{i}:log" else w for w in found)


@pytest.mark.parametrize("number", release.RELEASES)
def test_a_releases_embedded_store_opens_whole_and_is_then_closed_to_it(
    number, run, guest, tmp_path
):
    data, variables = ("--data", tmp_path / "data"), release.variables(number)
    old = run("up", "--bots", "off", env=variables)
    ann, bob, cid = (guest(old.url) for _ in range(3))
    ann.register("İlkay Marín")
    finished, paused = play_out(ann.start(), ann), ann.start()
    taken, kept, withdrawn = (invite(ann, turn_seconds=600) for _ in range(3))
    duel = ok(bob.post(path(taken, "/accept")))
    until(lambda: ann.read("/v1/me")["stats"]["general"]["games"] == 1)
    old.stop()

    new = run("up", "--bots", "off", "--archive-after", 0)
    ann.base_url = bob.base_url = cid.base_url = new.url
    ok(ann.post("/v1/sessions", json={"login": "ilkay marín", "password": PASSWORD}))
    assert [found["id"] for found in ann.read("/v1/players", name="marin")["items"]] == [ann.id]
    assert sorted(listed(ann)) == sorted([kept["id"], withdrawn["id"]])
    assert ok(bob.post(path(taken, "/accept"))).items() >= duel.items()
    assert refused(cid.post(path(taken, "/accept"))) == (409, "not_challenged")
    ok(ann.delete(path(withdrawn)))
    assert ok(cid.post(path(kept, "/accept")))["turn_seconds"] == 600
    play_out(paused, ann)
    until(lambda: ann.read("/v1/me")["stats"]["general"]["games"] == 2)
    until(lambda: fivefold_json("status", *data)["archive"]["games"] == 2)
    assert ann.read(f"/v1/games/{finished['id']}").items() >= finished.items()
    new.stop()
    assert [line for line in new.log() if line["level"] == "error"] == []
    report = fivefold_json("audit", *data)
    assert (report["games"], report["invitations"]) == (4, 3)
    refusal = fivefold("up", "--port", 0, *data, env=variables)
    assert (refusal.returncode, "Upgrade Fivefold" in refusal.stderr) == (2, True)


@pytest.mark.parametrize("number", release.RELEASES)
@pytest.mark.slow
def test_a_releases_services_must_all_stop_and_then_new_ones_start_at_once(
    number, run_services, guest, redis_url, tmp_path, short_wait
):
    store, variables = ("--redis-url", redis_url), release.variables(number)
    old = run_services(redis_url, env=variables)
    ann = guest(old["gateway"].url)
    link, paused = invite(ann), ann.start()
    with pytest.raises(StoreError) as refusal:
        on_store(redis_url, migrate)
    assert [one for one in old.values() if f"-{one.process.pid}-" not in str(refusal.value)] == []
    old["game"].kill()
    old["ranking"].kill()
    error = fivefold_json("game", *store, exits=2)["error"]
    assert [name for name, one in old.items() if f"-{one.process.pid}-" in error] == ["gateway"]
    fivefold_json("backup", tmp_path / "backup", *store)
    old["gateway"].stop()

    new = run_services(redis_url)
    assert sum(one.log_text().count("migrated the store") for one in new.values()) == 1
    assert any("list the open solo games" in one.log_text() for one in new.values())
    ann.base_url = new["gateway"].url
    with Dealer(redis_url) as dealer:
        assert dealer.run(solos.count(dealer.store, ann.id)) == 1
    assert (listed(ann), play_out(paused, ann)["status"]) == ([link["id"]], "finished")
    assert fivefold_json("audit", *store)["ok"]

    with RedisServer(tmp_path / "back") as back, RedisServer(tmp_path / "on") as onward:
        restore = ("restore", tmp_path / "backup", "--redis-url")
        assert fivefold_json(*restore, back.url, env=variables)["games"] == 1
        fivefold_json(*restore, onward.url)
        assert fivefold_json("audit", "--redis-url", onward.url)["invitations"] == 1


@pytest.mark.parametrize("number", release.RELEASES)
def test_only_a_backup_works_on_an_older_store_and_it_only_notes_its_time(
    number, redis_url, tmp_path
):
    cast = stores.load(f"format-{number}", redis_url)
    archive = stores.archive_of(f"format-{number}", tmp_path)
    store, before = ("--redis-url", redis_url, "--archive-url", archive), contents(redis_url)
    assert fivefold_json("backup", tmp_path / "backup", *store)["games"] == len(cast["games"])
    with gzip.open(tmp_path / "backup") as file:
        assert file.readline() == b"fivefold-backup %d\n" % number
    for command in (["status"], ["audit"], ["rebuild"], ["player", "erase", "ann", "--yes"]):
        assert f"has format {number}" in fivefold_json(*command, *store, exits=2)["error"]
    with connect(redis_url) as client:
        assert client.hdel(keys.META, BACKED_UP_AT)
    assert contents(redis_url) == before


def test_a_repair_migrates_an_older_store_only_if_it_has_to_mend_it(
    redis_url, tmp_path, short_wait
):
    stores.load("format-2", redis_url)
    archive = stores.archive_of("format-2", tmp_path)
    store, before = ("--redis-url", redis_url, "--archive-url", archive), contents(redis_url)
    assert (fivefold_json("repair", *store)["steps"], contents(redis_url)) == ([], before)
    with Dealer(redis_url, archive_url=archive) as dealer, connect(redis_url) as client:
        dealer.play(dealer.player())
        dealer.archive()
        client.flushall()
    stores.load("format-2", redis_url)
    assert fivefold_json("repair", "--accept-loss", *store)["lost"]
    assert fivefold_json("audit", *store)["ok"]


def test_a_restore_refuses_a_server_on_which_an_older_gateway_listens(redis_url):
    backup = stores.FOLDER / "format-1" / "backup.gz"
    with connect(redis_url) as client, client.pubsub() as listener:
        listener.subscribe(keys.replies_channel("old-1-abcdef"))
        assert listener.get_message(timeout=30)
        refusal = fivefold_json("restore", backup, "--redis-url", redis_url, exits=2)
        assert ("old-1-abcdef" in refusal["error"], client.dbsize()) == (True, 0)


@pytest.mark.slow
def test_a_migration_that_is_cut_off_after_any_call_ends_the_same(redis_url, short_wait):
    load_with_links(redis_url)
    on_store(redis_url, migrate)
    whole = contents(redis_url)
    old_keys = (b":invitation", b":logins", b":names", b":checkpoints", b":migrating")
    assert [words for words in whole if words[1].endswith(old_keys)] == []
    assert sum(words[1] == b"fivefold:{i}:log" for words in whole) == 3

    async def is_cut_off(store, calls):
        send, left = store.connection._send, itertools.count(calls, -1)

        async def failing(*args):
            if next(left) <= 0:
                raise InterruptedError
            return await send(*args)

        store.connection._send = failing
        try:
            await migrate(store)
        except InterruptedError:
            return True
        return False

    with connect(redis_url) as client:
        for calls in itertools.count():
            client.flushall()
            load_with_links(redis_url)
            if not on_store(redis_url, lambda store, calls=calls: is_cut_off(store, calls)):
                break
            client.delete(keys.MIGRATION_LOCK)
            on_store(redis_url, migrate)
            assert contents(redis_url) == whole, calls
    assert calls > 40


def test_a_full_store_migrates(redis_url, short_wait):
    load_with_links(redis_url)
    on_store(redis_url, migrate)
    whole = contents(redis_url)
    with connect(redis_url) as client:
        client.flushall()
        load_with_links(redis_url)
        client.config_set("maxmemory", 1)
        on_store(redis_url, lambda store: asyncio.wait_for(migrate(store), 30))
        client.config_set("maxmemory", 0)
        assert client.hmget(keys.META, "format", "upgrading") == [b"%d" % FORMAT, None]
    assert contents(redis_url) == whole


def test_a_projection_of_format_2_keeps_its_own_checkpoint_and_takes_the_joint_rest(
    redis_url, short_wait
):
    stores.load("format-1", redis_url)
    with connect(redis_url) as client:
        client.hset(keys.META, "format", 2)
        client.hset("fivefold:{r}:g:f3b315e9:checkpoints:boards", "0", 17)
    with Dealer(redis_url) as dealer:
        boards, profiles = (
            dealer.run(projections.locate(dealer.store, one, ["0", "1", "accounts"]))
            for one in (BOARDS, PROFILES)
        )
    assert (boards[0].name, boards[1]) == ("f3b315e9", {"0": 17, "1": 5, "accounts": 2})
    assert (profiles[0].name, profiles[1]) == ("f3b315e9", {"0": 16, "1": 5, "accounts": 0})


def test_a_site_in_another_database_holds_up_no_migration(redis_url):
    stores.load("format-1", redis_url)
    with connect(f"{redis_url}?db=1") as other, other.pubsub() as listener:
        listener.subscribe(keys.replies_channel("old-1-abcdef.f2"), keys.replies_channel("1/new"))
        assert listener.get_message(timeout=30)
        assert on_store(redis_url, older_processes.find) == []
        # Without the right to list clients, only a name can tell whose a gateway is.
        other.execute_command("ACL", "SETUSER", "default", "-client|list")
        try:
            found = on_store(redis_url, older_processes.find)
        finally:
            other.execute_command("ACL", "SETUSER", "default", "+@all")
        assert found == ["gateway or game worker old-1-abcdef.f2"]
