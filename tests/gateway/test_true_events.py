"""What players and operators read of a pairing, an expiry, a ban and a long silence."""

from fivefold import times
from tests.fixtures import stores
from tests.store.test_format import kept_player
from tests.support.players import Visitor, ok, refused

POOL = {"rules": "general", "turn_seconds": 30}


def types(player, game):
    return [event["type"] for event in player.events(game)]


def inbox(player):
    return [(item["kind"], item["player"]) for item in player.read("/v1/me/inbox")["items"]]


def test_each_ending_is_told_as_it_happened(new_site, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    # A pause of the machine would count as an outage, and lengthen the turn.
    with site.time.stopped():
        expiring = ann.challenge(bob, expires_in=20)["id"]
        for player in (ann, bob):
            ok(player.put("/v1/me/search", json=POOL))
        site.settle()
        paired = ann.read("/v1/me/search")["game"]
        site.advance(seconds=31)
    assert types(ann, paired) == ["PlayersPaired", "GameStarted", "TurnTimedOut", "GameFinished"]
    assert types(ann, expiring) == ["ChallengeSent", "ChallengeExpired"]
    assert sorted(inbox(ann)) == [("expired", None), ("finished", None), ("paired", None)]
    assert ("expired", None) in inbox(bob)
    origins = [ann.read(f"/v1/games/{game}")["origin"] for game in (paired, expiring)]
    assert [*origins, ann.start()["origin"]] == ["pool", "challenge", "solo"]

    playing, waiting = bob.do("accept", ann.challenge(bob))["id"], ann.challenge(bob)["id"]
    site.json("player", "ban", bob.id, "--reason", "A test")
    site.settle()
    assert types(ann, playing)[-2:] == ["PlayerRemoved", "GameFinished"]
    assert types(ann, waiting)[-2:] == ["PlayerRemoved", "ChallengeExpired"]
    assert site.json("audit")["findings"] == []


def test_an_old_store_gets_its_origins_and_30_more_days(redis_url, tmp_path, new_site):
    cast, archive = stores.load("format-2", redis_url), stores.archive_of("format-2", tmp_path)
    site = new_site("--redis-url", redis_url, "--archive-url", archive, "--delivery", "off")
    site.settle()
    with Visitor(site.url) as visitor:
        named = {**cast["games"], "match": cast["match"]}
        games = {name: visitor.read(f"/v1/games/{game}") for name, game in named.items()}
    origins = [games[name]["origin"] for name in ("solo", "tie", "table", "cup 0", "match")]
    assert origins == ["solo", "challenge", "challenge", "tournament", "pool"]
    assert {games[f"cup {n}"].get("tournament") for n in range(3)} == {cast["tournaments"]["won"]}

    paused = games["paused"]
    left = times.from_text(paused["turn"]["claimable_at"]) - site.opened.clock.now()
    assert round(left / 86_400_000, 2) == 30
    with kept_player(site.url, cast, "ann") as ann:
        assert ann.do("hold", paused, positions=paused["turn"]["held"])["turn"] == paused["turn"]
    with kept_player(site.url, cast, "guest") as waiting:
        site.advance(days=29)
        assert refused(waiting.try_to("claim", paused)) == (409, "too_early")
        site.advance(days=1, seconds=1)
        assert waiting.do("claim", paused)["seats"][1]["result"] == "win"
