"""`fivefold status --wait`, and the jobs' rows."""

from fivefold.features.games import keys as game_keys
from fivefold.features.players import keys as player_keys
from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json
from tests.support.waiting import until


def test_it_returns_once_a_chain_of_jobs_has_caught_up(redis_url, run):
    store = ("--redis-url", redis_url)
    with Dealer(redis_url) as dealer:
        ann, bob = dealer.player(), dealer.player()
        for _ in range(20):
            dealer.play(ann, bob)
        dealer.start(ann)
        fivefold_json("player", "erase", ann, "--yes", *store)
        for service in ("game", "ranking", "ranking"):
            run(service, *store)

        status = fivefold_json("status", "--wait", *store)
        assert {one["lag"] for one in status["subscriptions"]} == {0}
        assert sum(one["open_games"] for one in status["partitions"]) == 0
        jobs = {job["name"]: job for job in status["jobs"]}
        assert jobs.keys() >= {"commands", "schedule", "clean-up", "boards", "rater", "months"}
        assert [job for job in jobs.values() if job["stopped"]] == []
        assert "clean-up" in fivefold("status", *store).stdout


def test_it_does_not_wait_for_a_job_that_keeps_failing_and_names_it(redis_url, run):
    store = ("--redis-url", redis_url)
    with Dealer(redis_url) as dealer:
        dealer.ask("SET", player_keys.LEAVING, "of the wrong type")
        dealer.ask("XADD", game_keys.PARTITIONS[0].log, "0-*", "e", b"\x91\x63")
        game = run("game", *store)
        run("ranking", *store)
        warnings = fivefold_json("status", "--wait", *store)["warnings"]
        for job in ("clean-up", "boards"):
            assert any(one.startswith(f"{job} has stopped: ") for one in warnings), warnings
        assert len([line for line in game.log() if line.get("job") == "clean-up"]) == 1

        dealer.ask("DEL", player_keys.LEAVING)
        until(lambda: "clean-up has stopped" not in fivefold("status", *store).stdout)


def test_a_damaged_account_holds_up_no_other_players_clean_up(redis_url, run):
    store = ("--redis-url", redis_url)
    with Dealer(redis_url) as dealer:
        ann, damaged = dealer.player(), dealer.player()
        dealer.start(ann)
        fivefold_json("player", "erase", ann, "--yes", *store)
        dealer.ask("HSET", player_keys.ACCOUNTS, damaged, b"\xc1")
        for key in (player_keys.BAN_ENDS, player_keys.LEAVING):
            dealer.ask("ZADD", key, 1, damaged)
        run("game", *store)

        def open_games():
            return sum(one["open_games"] for one in fivefold_json("status", *store)["partitions"])

        until(lambda: open_games() == 0)
