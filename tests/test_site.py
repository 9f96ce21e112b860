"""The site in one process, which most other tests stand on."""

import pytest

from fivefold import times
from fivefold.features.players import scrubbing
from tests.support.players import play_out

DAY_MS = 86_400_000


def test_a_held_job_waits_and_settle_finishes_its_work(new_site, guest):
    site = new_site()
    ann = guest(site.url).register()
    with site.holding("boards"):
        play_out(ann.start(), ann)
        site.settle()
        assert ann.rank(ann.id, "general") is None
    site.settle()
    assert ann.rank(ann.id, "general")["rank"] == 1


def test_settle_names_a_job_that_keeps_failing(new_site):
    site, log = new_site(), scrubbing.ACCOUNT_LOG
    site.run(site.opened.connection.one(log, "SET", log, "no stream"))
    with pytest.raises(AssertionError, match=r"jobs fail: .*'scrubbing': .*WRONGTYPE"):
        site.settle()


def test_services_and_commands_share_the_moved_time(new_site, guest):
    site = new_site()
    ann, began = guest(site.url).register(), site.time.now()
    site.advance(days=30)
    assert times.from_text(ann.events(ann.start()["id"])[0]["at"]) >= began + 30 * DAY_MS
    site.json("player", "ban", ann.id, "--until", times.to_text(began + 31 * DAY_MS))
    site.json("player", "ban", ann.id, "--until", times.to_text(began + DAY_MS), exits=2)
    assert site.json("audit")["ok"]


@pytest.mark.parametrize(("outage", "status"), [(False, "finished"), (True, "playing")])
def test_time_that_passes_counts_against_a_player_but_an_outage_does_not(
    new_site, guest, outage, status
):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    with site.time.stopped():
        game = bob.do("accept", ann.challenge(bob, turn_seconds=60, auto_claim=True))
        site.advance(seconds=59)
        assert ann.read(f"/v1/games/{game['id']}")["status"] == "playing"
        site.advance(seconds=2, outage=outage)
        assert ann.read(f"/v1/games/{game['id']}")["status"] == status
