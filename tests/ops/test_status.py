import httpx
from prometheus_client.parser import text_string_to_metric_families

from fivefold.features.games import keys as game_keys
from tests.support.players import play_out
from tests.support.processes import fivefold_json
from tests.support.redis_server import free_port
from tests.support.waiting import until


def samples(url):
    text = httpx.get(f"{url}/metrics", verify=False, trust_env=False).text
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def total(found, name):
    return sum(value for key, value in found.items() if key[0] == name)


def test_status_shows_what_waits_and_dead_letters_can_be_listed_and_discarded(
    dealer, operator, new_site
):
    ann = dealer.player()
    dealer.play(ann)
    dealer.start(ann)
    for junk in ("first", "second", "third"):
        dealer.ask("XADD", game_keys.PARTITIONS[1].commands, "*", "p", junk)
    status = operator("status")
    sums = [sum(one[name] for one in status["partitions"]) for name in ("lag", "open_games")]
    assert (sums, status["partitions"][1]["queue_depth"]) == ([3, 1], 3)
    assert (status["game_workers"], status["warnings"]) == ([], [])

    new_site("--redis-url", dealer.url, only=["game"])
    until(lambda: dealer.ask("XLEN", game_keys.PARTITIONS[1].dead_letters) == 3, 90)
    until(lambda: "1 game worker," in operator.text("status"), 90)
    assert "appendonly yes, appendfsync always" in operator.text("status")
    first, *others = operator("dead-letters", "list")["items"]
    assert (first["partition"], len(others)) == (1, 2)
    assert "Not a batch" in first["reason"]
    assert "1/0-9" in operator("dead-letters", "discard", first["id"], "1/0-9", exits=2)["error"]
    assert operator("dead-letters", "discard", first["id"]) == {"discarded": 1}
    assert others[0]["id"] in operator.text("dead-letters", "list")
    assert operator("dead-letters", "discard", "--all") == {"discarded": 2}


def test_a_missing_store_is_not_created_by_looking_at_it(operator, tmp_path):
    assert "no Fivefold store" in operator("status", exits=2)["error"]
    assert "no store" in fivefold_json("audit", "--data", tmp_path / "typo", exits=2)["error"]
    assert not (tmp_path / "typo").exists()


def test_the_three_services_serve_outcomes_latency_depth_lag_and_memory(redis_url, run, guest):
    ports = {name: free_port() for name in ("game", "ranking")}
    game, ranking = (f"http://127.0.0.1:{port}" for port in ports.values())
    run("game", "--redis-url", redis_url, "--metrics-port", ports["game"])
    gateway = run("gateway", "--redis-url", redis_url).url
    ann = guest(gateway)
    until(lambda: ann.get("/readyz").is_success, 90)
    assert ann.try_to("roll", play_out(ann.start(), ann)).status_code == 409

    front = samples(gateway)
    assert front["fivefold_gateway_commands_total", "ok"] == 29
    assert front["fivefold_gateway_commands_total", "not_playing"] == 1
    assert front[("fivefold_gateway_command_seconds_count",)] == 30
    assert total(front, "fivefold_projection_lag") == 2
    assert front["fivefold_queue_depth", "0"] == 0
    assert total(front, "fivefold_store_memory_bytes") > 100_000
    back = until(
        lambda: ("fivefold_game_commands_total", "not_playing") in (s := samples(game)) and s
    )
    assert back["fivefold_game_commands_total", "ok"] == 29
    assert back[("fivefold_game_batch_seconds_count",)] >= 30

    run("ranking", "--redis-url", redis_url, "--metrics-port", ports["ranking"])
    until(lambda: total(samples(gateway), "fivefold_projection_lag") == 0, 90)
    until(lambda: samples(ranking)[("fivefold_ranking_delay_seconds_count",)] == 2)
    assert samples(ranking)["fivefold_ranking_entries_total", "GameFinished"] == 1
