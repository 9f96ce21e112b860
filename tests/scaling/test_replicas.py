"""With no flag, a move is acknowledged only once every replica that could take over has it."""

import itertools

import pytest
from redis.crc import key_slot

from fivefold.features.games import keys as game_keys
from fivefold.store import keys
from tests.support.groups import Cluster, Endpoint, Sentinel
from tests.support.players import refused
from tests.support.processes import fivefold_json, frozen, is_ready
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(600)

# Far longer than any of these tests, so that the group itself never declares a server dead.
NEVER_MS = 3_600_000


def remembered(group):
    """A number for each primary."""
    names = ["primary"]
    if isinstance(group, Cluster):
        names = {one[2][2] for one in group.servers[1].ask("CLUSTER", "SLOTS")}
    found = group.primary_of(keys.REPLICAS).ask("HMGET", keys.REPLICAS, *names)
    return sorted(int(count or 0) for count in found)


def waits(store):
    warnings = fivefold_json("status", *store)["warnings"]
    return any("run `fivefold replica retire`" in warning for warning in warnings)


def rolls(player, game):
    return until(lambda: player.try_to("roll", game, "roll").status_code == 200, 60)


@pytest.fixture
def play_on(run_services, guest):
    def start(group, *counts):
        services = run_services(group.url)
        until(lambda: remembered(group) == list(counts))
        ann = guest(services["gateway"].url)
        return services, ann, ann.start(), ("--redis-url", group.url)

    return start


def test_a_primary_that_is_cut_off_acknowledges_nothing(play_on, tmp_path):
    with Endpoint(tmp_path) as group:
        services, ann, game, store = play_on(group, 1)
        primary, replica = group.servers
        replica.ask("REPLICAOF", "NO", "ONE")
        assert {ann.try_to("roll", game).status_code for _ in range(3)} <= {503, 504}
        until(lambda: waits(store))

        for service in services.values():
            service.stop()
            service.start()
        reply = until(lambda: "replica" in (one := ann.try_to("roll", game)).text and one)
        assert refused(reply) == (503, "unavailable")
        assert 'fivefold_store_replicas_missing{server="127' in ann.get("/metrics").text
        assert fivefold_json("backup", tmp_path / "backup", *store)["games"] == 1

        primary.kill()
        group.point_at(replica)
        until(lambda: fivefold_json("replica", "retire", *store) == {"retired": 1})
        assert not waits(store)
        until(lambda: is_ready(services["gateway"].url))
        assert ann.do("roll", game)["version"] == 2
        assert fivefold_json("replica", "retire", *store) == {"retired": 0}
        assert "retire_replicas" in str(fivefold_json("actions", *store))


def test_a_new_replica_takes_the_place_of_a_lost_one_and_a_restore_retires_it(play_on, tmp_path):
    with Endpoint(tmp_path) as group:
        services, ann, game, store = play_on(group, 1)
        primary, replica = group.servers
        replica.kill()
        until(lambda: waits(store))
        with group.another_replica(tmp_path / "new"):
            rolls(ann, game)
            fivefold_json("backup", tmp_path / "backup", *store)
        until(lambda: waits(store))

        for service in services.values():
            service.stop()
        primary.ask("DEL", *set(primary.ask("KEYS", "*")) - {keys.REPLICAS.encode()})
        assert fivefold_json("restore", tmp_path / "backup", *store)["games"] == 1
        assert not waits(store)


@pytest.mark.parametrize("kind", [Sentinel, Cluster])
def test_play_goes_on_without_one_dead_replica_of_two_but_not_without_both(kind, play_on, tmp_path):
    shape = {"spares": 1} if kind is Cluster else {}
    with kind(tmp_path, failure_ms=NEVER_MS, **shape) as group:
        _, ann, _, store = play_on(group, *([1, 1, 2] if kind is Cluster else [2]))

        def start_on_two_replicas():
            game = ann.start()
            return len(group.replicas_of(game_keys.stream(game["id"]))) == 2 and game

        game = until(start_on_two_replicas)
        first, second = group.replicas_of(game_keys.stream(game["id"]))
        with frozen(first.process):
            rolls(ann, game)
            assert not waits(store)
        until(lambda: 2 in remembered(group), 60)

        second.kill()
        until(lambda: ann.try_to("roll", game, "again").status_code == 200, 60)
        first.kill()
        assert ann.try_to("roll", game).status_code in (503, 504)
        until(lambda: waits(store))


def test_a_primary_keeps_its_own_count_when_slots_move(play_on, tmp_path):
    with Cluster(tmp_path, failure_ms=NEVER_MS, spares=1) as group:
        *_, store = play_on(group, 1, 1, 2)
        first_slot = next(key for key in map(str, itertools.count()) if not key_slot(key.encode()))
        group.move_slot(first_slot)
        assert remembered(group) == [1, 1, 2]
        assert fivefold_json("status", *store)["warnings"] == []


def test_a_replica_that_may_have_been_promoted_is_waited_for(play_on, tmp_path):
    with Sentinel(tmp_path, failure_ms=NEVER_MS) as group:
        _, ann, game, store = play_on(group, 2)
        primary, first, second = group.servers

        def stays_refused():
            """While the services look into it several times. Each look connects to the replicas."""
            until(lambda: waits(store))
            before = asked()
            until(lambda: asked() > before + 6, 60)
            return ann.try_to("roll", game).status_code == 503 and remembered(group) == [2]

        def asked():
            return int(second.fields("INFO", "stats")["total_connections_received"])

        first.ask("CONFIG", "SET", "masterauth", "wrong", "masteruser", "nobody")
        first.ask("CLIENT", "KILL", "TYPE", "master")
        assert stays_refused()
        first.ask("REPLICAOF", "NO", "ONE")
        assert stays_refused()

        group.watchers[1].kill()
        group.watchers[2].kill()
        first.kill()
        assert stays_refused()
        group.watchers[1].start()
        rolls(ann, game)
        assert primary.is_primary
