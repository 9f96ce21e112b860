"""Nobody can tell where a game lives."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.archive.databases import InPostgres, InSQLite, all_archived
from tests.ops import snapshots
from tests.support.players import Player, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json, is_ready
from tests.support.redis_server import RedisServer, connect
from tests.support.site import Site
from tests.support.tables import solver_for
from tests.support.waiting import until


@pytest.fixture
def club(new_site, guest, redis_url, database):
    """Two players with a past, on a site that has archived none of it yet."""
    # While its table is being built, an analysis gets 503.
    solver_for("general")
    options = ("--archive-url", database.url)
    site, held = new_site("--redis-url", redis_url, *options, "--archive-after", 0), ExitStack()
    held.enter_context(site.holding("archiver"))
    ann, bob = guest(site.url), guest(site.url)
    paused = ann.do("roll", ann.start())
    solo = ann.do("roll", ok(ann.send_command("/v1/games", "solo", rules="general")), "throw")
    for key in ("hold", "idle"):
        solo = ann.do("hold", solo, key, positions=[0])
    games = [paused, play_out(solo, ann), play_out(ann.challenge(bob), ann, bob)]
    site.settle()
    items = bob.read("/v1/me/inbox")["items"]
    assert len(items) > 1
    # PostgreSQL refuses a NUL, which must not look like an outage.
    ok(bob.post("/v1/me/inbox/read", json={"up_to": items[-1]["id"] + "\0x"}))
    games.append(bob.do("decline", ann.challenge(bob)))
    link = ok(ann.send_command("/v1/invitations", "link", rules="general"))
    games.append(bob.do("forfeit", ok(bob.post(f"/v1/invitations/{link['id']}/accept"))))
    games.append(bob.challenge(ann))
    store = ("--redis-url", redis_url, *options)
    site.settle()
    with held:
        yield SimpleNamespace(**locals())


def pages(player, path, **query):
    found = [player.read(path, limit=2, **query)]
    while found[-1]["items"] and found[-1]["next"]:
        found.append(player.read(path, limit=2, cursor=found[-1]["next"], **query))
    return found


def answers(club):
    ann, bob, solo = club.ann, club.bob, club.solo
    found = snapshots.public(ann, [ann.id, bob.id])
    for game in club.games:
        for part in ("", "?at=2", "/events", "/events?after=1", "/events?after=999", "/analysis"):
            reply = ann.get(path := f"/v1/games/{game['id']}{part}")
            found[path] = (reply.status_code, reply.json())
    with ann.watch(f"/v1/games/{solo['id']}/stream", **{"Last-Event-ID": "3"}) as stream:
        found["stream"] = list(stream)
    with ann.watch("/v1/results/stream") as stream:
        found["results as they come"] = [next(stream) for _ in range(3)]
    for player in (ann, bob):
        found[player.id] = [
            player.read("/v1/me"),
            *(pages(player, "/v1/me/games", status=which) for which in ("all", "active", "ended")),
            *(pages(player, path) for path in ("/v1/me/inbox", f"/v1/players/{player.id}/games")),
        ]
    return found | {
        "results": pages(ann, "/v1/results"),
        "link": ann.read(f"/v1/invitations/{club.link['id']}"),
        "unknown": refused(ann.get("/v1/games/00" + "g" * 18)),
        "too late": refused(ann.try_to("roll", solo)),
        "other terms": refused(ann.send_command("/v1/games", "solo", rules="yahtzee")),
        "repeats": [
            ok(ann.send_command("/v1/games", "solo", rules="general")),
            ann.do("roll", solo, "throw"),
            ann.do("hold", solo, "idle", positions=[0]),
            ok(ann.send_command("/v1/invitations", "link", rules="general")),
            ok(bob.post(f"/v1/invitations/{club.link['id']}/accept")),
        ],
    }


def operators_answers(club, store):
    report = fivefold_json("audit", "--jobs", 1, *store)
    return {
        "audit": [report[count] for count in ("games", "events", "invitations")],
        "history": fivefold_json("history", club.solo["id"], *store),
        "export": fivefold("export", "--output", "-", *store, check=True).stdout,
    }


def rows_of_the_past(client):
    keys = [*client.keys("*:ended:*"), *client.keys("*:inbox:*")]
    return [key for key in keys if client.type(key) == b"zset"]


def archive_all(club):
    club.held.close()
    club.site.settle()
    archive = club.site.json("status")["archive"]
    assert not archive["waiting"]
    # A worker that remembers a game would not need the archive.
    with club.site.without("game"):
        pass
    return archive


def test_all_answers_are_the_same_before_during_and_after_the_move(club, tmp_path):
    before, told = answers(club), operators_answers(club, club.store)
    with connect(club.redis_url) as client:
        assert len(rows_of_the_past(client)) == 4
    fivefold_json("audit", "--save", tmp_path / "print", *club.store)
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(archive_all, club)
        while not moving.done():
            assert answers(club) == before
    assert moving.result()["games"] == 4

    with connect(club.redis_url) as client:
        assert not rows_of_the_past(client)
        assert len(client.keys("*:game:*")) == 2
    assert (answers(club), operators_answers(club, club.store)) == (before, told)
    fivefold_json("audit", "--against", tmp_path / "print", *club.store)
    fivefold_json("rebuild", *club.store)
    assert answers(club) == before

    play_out(club.paused, club.ann)
    assert archive_all(club)["games"] == 5
    assert fivefold_json("audit", *club.store)["ok"]


def test_play_goes_on_while_the_archive_is_down(club):
    ann, bob = club.ann, club.bob
    before = answers(club)
    archive_all(club)
    with club.database.down():
        for path in (f"/v1/games/{club.solo['id']}", "/v1/results", "/v1/me/games"):
            until(lambda path=path: ann.get(path).status_code != 200)
            assert refused(ann.get(path)) == (503, "unavailable")
        assert refused(ann.send_command("/v1/games", "solo", rules="general"))[0] == 503
        assert refused(ann.get("/v1/games/00" + "g" * 18))[0] == 404
        assert is_ready(ann.url)
        assert ann.read("/v1/me")["id"] == ann.id
        ok(ann.post("/v1/me/inbox/read", json={}))
        won = play_out(bob.start("yahtzee"), bob)
        assert until(lambda: bob.rank(bob.id, "yahtzee"))["game"] == won["id"]
        assert "fivefold_archive_up 0" in ann.get("/metrics").text
    until(lambda: ann.get("/v1/results").is_success)
    assert all_archived(*club.store)["games"] == 5
    until(lambda: ann.send_command("/v1/games", "solo", rules="general").is_success)
    assert ok(ann.send_command("/v1/games", "solo", rules="general")) == before["repeats"][0]


def test_a_backup_of_both_tiers_fills_the_other_kind_of_archive(club, postgres, tmp_path):
    before, told = answers(club), operators_answers(club, club.store)
    archive_all(club)
    fivefold_json("backup", tmp_path / "backup", *club.store)
    other = InPostgres(postgres) if isinstance(club.database, InSQLite) else InSQLite(tmp_path)
    with ExitStack() as stack:
        server = stack.enter_context(RedisServer(tmp_path / "other"))
        redis = ("--redis-url", server.url)
        refusal = fivefold_json("restore", tmp_path / "backup", *redis, *club.options, exits=2)
        assert "needs an empty one" in refusal["error"]
        store = (*redis, "--archive-url", other.url)
        fivefold_json("restore", tmp_path / "backup", *store)
        assert other.sql("SELECT count(*) FROM games") == [(4,)]
        refusal = fivefold_json("audit", *redis, *club.options, exits=2)
        assert "another copy of this store" in refusal["error"]

        site = stack.enter_context(Site(tmp_path / "copy", *store))
        for name in ("ann", "bob"):
            player = Player(site.url, getattr(club, name).session)
            setattr(club, name, stack.enter_context(player))
        after = answers(club)
        for same in ("repeats", "stream", "link", f"/v1/players/{club.ann.id}/games"):
            assert after[same] == before[same]
        assert operators_answers(club, store)["export"] == told["export"]
