"""A store of the release, with the release's own services running on it."""

from fivefold.games.keys import PARTITIONS
from fivefold.store import keys
from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.support import release
from tests.support.players import PASSWORD, ok, play_out
from tests.support.processes import fivefold_json, is_ready
from tests.support.redis_server import connect
from tests.support.waiting import until


def test_services_are_replaced_one_by_one_and_the_last_old_one_lets_the_upgrade_go(
    run, run_services, guest, redis_url
):
    store = ("--redis-url", redis_url)
    old = run_services(redis_url, env=release.variables())
    ann = guest(old["gateway"].url)
    ann.register("İlkay Marín")
    games = []

    def plays_on(url):
        ann.url = ann.base_url = url
        until(lambda: is_ready(url))
        games.append(play_out(ann.start(), ann))
        until(lambda: ann.read("/v1/me")["stats"]["general"]["games"] == len(games))

    new = run_services(redis_url)
    for name in ("game", "ranking", "gateway"):
        plays_on(old["gateway"].url)
        plays_on(new["gateway"].url)
        status = fivefold_json("status", *store)
        assert (status["format"], f"{name} " in status["warnings"][0]) == (1, True)
        assert fivefold_json("audit", *store, env=release.variables())["games"] == len(games)
        old[name].stop()

    until(lambda: connect(redis_url).hmget(keys.META, "format", "upgrading") == [b"2", None])
    plays_on(new["gateway"].url)
    assert fivefold_json("audit", *store)["games"] == len(games)
    ok(ann.post("/v1/sessions", json={"login": "ilkay marín", "password": PASSWORD}))
    assert [found["id"] for found in ann.read("/v1/players", name="marin")["items"]] == [ann.id]
    assert "format 2" in fivefold_json("game", *store, env=release.variables(), exits=2)["error"]


def test_an_upgrade_under_load_loses_nothing_and_no_old_process_meets_what_it_cannot_read(
    run, run_services, redis_url, tmp_path, long
):
    store = ("--redis-url", redis_url)
    archive = ("--archive-url", f"sqlite:{tmp_path / 'archive.db'}")
    old = [*run_services(redis_url, env=release.variables()).values()]
    old.append(run("gateway", *store, env=release.variables()))
    urls, moves = [one.url for one in old if one.url], 400 if long else 30

    with Crowd(urls) as crowd:
        for service in old:
            crowd.plays_on(moves)
            assert fivefold_json("audit", *store, env=release.variables())["ok"]
            # A worker's successor works beside it for a while. A gateway's takes its address.
            if service.port:
                assert service.stop() == 0
            flags = (*store, *archive)
            run(service.name, *flags, port=service.port, env={"FIVEFOLD_ARCHIVE_AFTER": "0"})
            if not service.port:
                crowd.plays_on(moves)
                assert service.stop() == 0
        with connect(redis_url) as client:
            until(lambda: any(client.exists(home.archived) for home in PARTITIONS), 60)
        crowd.plays_on(moves)

    assert checks.findings(crowd, urls[0], *store, *archive) == []
    assert [line for one in old for line in one.log() if line["level"] == "error"] == []
    with connect(redis_url) as client:
        assert not any(client.xlen(home.dead_letters) for home in PARTITIONS)
    print(f"{crowd.ledger.moves} moves, with these retries: {dict(crowd.ledger.setbacks)}")
