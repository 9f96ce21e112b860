"""Cluster and Sentinel, with TLS, passwords and default settings."""

import asyncio

import pytest

from fivefold.engine.projections import GENERATIONS
from fivefold.features.games import keys as game_keys
from fivefold.features.players import keys as player_keys
from fivefold.store import keys
from fivefold.store.connection import Connection
from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.gateway import test_accounts, test_playing, test_races, test_streams
from tests.support.feeds import delivers
from tests.support.groups import GROUPS
from tests.support.nodes import PASSWORD
from tests.support.players import play_out, refused
from tests.support.processes import fivefold_json, frozen, is_ready
from tests.support.sites import site_on
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module", params=GROUPS)
def group_site(request, tmp_path_factory):
    with site_on(request.param, tmp_path_factory.mktemp(request.param)) as site:
        yield site


@pytest.fixture
def site(group_site):
    """Whole again, whatever the last test did to it."""
    until(group_site.group.is_whole, 90)
    until(lambda: is_ready(group_site.url))
    return group_site


# A sample of the end-to-end tests. FIVEFOLD_TEST_STORE runs them all.
test_a_table = test_playing.test_a_table_of_four_plays_on_after_a_forfeit
test_raced_challenges = test_races.test_ten_raced_challenges_in_both_directions_leave_three
test_my_stream = test_streams.test_my_stream_gives_a_snapshot_then_changes
test_signing_out = test_streams.test_signing_out_ends_that_sessions_streams
test_an_invitation = test_accounts.test_the_first_to_accept_a_link_gets_the_duel


def test_nobody_is_answered_or_notified_before_a_replica_has_the_move(site, guest):
    ann = guest()
    game = ann.start()
    path, key = f"/v1/games/{game['id']}", game_keys.stream(game["id"])
    with ann.socket() as mover, ann.socket() as watcher:
        mover.ask("auth", token=ann.token)
        watcher.ask("watch", game=game["id"], after=0)
        assert watcher.push()["event"]["version"] == 1

        with frozen(*(replica.process for replica in site.group.replicas_of(key))):
            mover.send(id="roll", type="roll", game=game["id"], key="roll")
            until(lambda: site.group.primary_of(key).ask("XLEN", key) == 2)
            assert refused(ann.get(path)) == (503, "unavailable")
            assert mover.receive()["error"]["code"] == "outcome_unknown"
            with pytest.raises(TimeoutError):
                watcher.connection.recv(timeout=0)

        until(lambda: is_ready(site.url), 60)
        rolled = ann.do("roll", game, "roll")
        assert rolled["version"] == 2
        ann.do("roll", rolled)
        assert watcher.push()["event"]["dice"] == rolled["turn"]["dice"]


def test_failovers_and_moving_slots_in_mid_load_lose_no_acknowledged_move(site):
    group, partition = site.group, game_keys.PARTITIONS[0].commands
    with Crowd([site.url]) as crowd:
        crowd.plays_on(30)
        old = group.primary_of(partition)
        group.fail_over(partition)
        assert group.primary_of(partition) is not old
        crowd.plays_on()
        group.fail_over(partition, gently=True)
        crowd.plays_on()
        if isinstance(group, GROUPS["cluster"]):
            for key in (partition, keys.META, player_keys.ACCOUNTS, GENERATIONS):
                group.move_slot(key)
                crowd.plays_on()
    assert crowd.ledger.setbacks
    assert checks.findings(crowd, site.url, *site.store) == []
    assert PASSWORD not in site.log_text()


def test_every_operator_command_works(site, guest, tmp_path):
    def operator(*args):
        return fivefold_json(*args, *site.store)

    ann = guest().register()
    finished, running = play_out(ann.start(), ann), ann.start()
    row = until(lambda: ann.rank(ann.id, "general"))
    backup, export = tmp_path / "backup", tmp_path / "games.jsonl"

    status = operator("status")
    assert all(server["replicas"] for server in status["servers"])
    assert status["warnings"] == []
    warnings = operator("status", "--wait-replicas", 1)["warnings"]
    is_warned = any("wait for 1 of its 2 replicas" in one for one in warnings)
    assert is_warned == isinstance(site.group, GROUPS["sentinel"])
    assert finished["seed"] in str(operator("history", finished["id"]))
    operator("export", "--game", finished["id"], "--output", export)
    assert len(export.read_text().splitlines()) == finished["version"]
    operator("dead-letters", "list")
    assert operator("reseed")["reseeded"] >= 1
    assert operator("rebuild")["generation"] != "0"
    assert operator("backup", backup)["games"] >= 2
    assert operator("player", "ban", ann.name)["banned"]
    assert refused(ann.get("/v1/me")) == (401, "unauthenticated")

    site.stop()
    for node in site.group.servers:
        if node.is_primary:
            node.ask("FLUSHALL")
    assert operator("restore", backup)["not_reseeded"] == []
    site.start()
    assert ann.rank(ann.id, "general")["game"] == row["game"]
    assert ann.do("roll", running)["commitment"] != running["commitment"]
    operator("audit")


@pytest.mark.parametrize("group_site", ["cluster"], indirect=True)
def test_a_plain_url_finds_the_cluster_and_a_scan_follows_a_moving_slot(site):
    group, wanted = site.group, {f"{{scanned}}:{number}" for number in range(5000)}
    group.primary_of("{scanned}").ask("MSET", *(word for key in wanted for word in (key, "")))

    async def scan():
        connection = Connection(
            group.url.replace("+cluster", "").replace(f",{group.servers[1].address}", "")
        )
        await connection.open()
        pages = connection.scan("{scanned}:")
        found = set(await anext(pages))
        group.move_slot("{scanned}", keys_at_once=1000)
        found |= {key async for page in pages for key in page}
        await connection.close()
        return found

    assert asyncio.run(scan()) == wanted


def test_faststream_delivers_also_after_a_failover(site):
    assert delivers(site.group.url, site.group.fail_over)
