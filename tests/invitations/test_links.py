"""Invitations and expiry through the API, with real services."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from fivefold import ids, times
from fivefold.engine.idempotency import SERVER
from fivefold.features.games import keys as game_keys
from fivefold.features.invitations import history
from fivefold.features.invitations.commands import Take
from tests.gateway.test_races import outcomes, race
from tests.support.games import Dealer
from tests.support.players import ok, refused
from tests.support.processes import fivefold_json
from tests.support.redis_server import connect
from tests.support.site import Site


def invite(player, key=None, **terms):
    return ok(player.send_command("/v1/invitations", key, rules="general", **terms))


def path(link, verb=""):
    return f"/v1/invitations/{link['id']}{verb}"


def listed(player):
    return [link["id"] for link in player.read("/v1/me/invitations")["items"]]


@pytest.mark.parametrize("terms", [{}, {"private": True}, {"rated": False}, {"practice": True}])
def test_a_link_is_rated_only_while_its_game_may_be(guest, terms):
    ann, bob = guest().register(f"Ann {secrets.token_hex(4)}"), guest()
    link = invite(ann, **terms)
    assert (link["rated"], link["friendly"]) == (not terms, "rated" in terms)
    assert not invite(bob, **terms)["rated"]
    game = ok(bob.post(path(link, "/accept")))
    assert (game["rated"], ann.read(path(link))["rated"]) == (False, False)


def test_one_key_makes_one_link_whose_id_differs_for_each_player(guest):
    ann, bob = guest(), guest()
    first, *others = race(*[lambda: invite(ann, "1")] * 5)
    assert (others, listed(ann)) == ([first] * 4, [first["id"]])
    assert invite(bob, "1")["id"] != first["id"]
    again = ann.send_command("/v1/invitations", "1", rules="yahtzee")
    assert refused(again) == (422, "idempotency_key_reused")
    life = times.from_text(first["expires_at"]) - times.from_text(first["created_at"])
    assert life == 30 * 24 * 3600 * 1000


def test_open_links_are_listed_in_pages_and_only_their_maker_withdraws_them(guest, site):
    ann, bob = guest(), guest()
    kept, withdrawn, taken, other = (invite(ann) for _ in range(4))
    ok(bob.post(path(taken, "/accept")))
    assert refused(bob.delete(path(withdrawn))) == (403, "not_a_player")
    assert [ann.delete(path(withdrawn)).status_code for _ in range(2)] == [204, 204]
    assert refused(ann.delete(path(taken))) == (409, "not_challenged")
    for reply in (bob.get(path(withdrawn)), bob.post(path(withdrawn, "/accept"))):
        assert refused(reply) == (404, "not_found")
    first = ann.read("/v1/me/invitations", limit=1)
    second = ann.read("/v1/me/invitations", limit=1, cursor=first["next"])
    assert {page["items"][0]["id"] for page in (first, second)} == {kept["id"], other["id"]}
    assert (second["next"], listed(bob)) == (None, [])
    assert kept["id"] not in site.log_text()


def test_taking_and_withdrawing_have_one_outcome(guest):
    for _ in range(5):
        ann, bob = guest(), guest()
        link = invite(ann)
        replies = race(
            lambda bob=bob, link=link: bob.post(path(link, "/accept")),
            lambda ann=ann, link=link: ann.delete(path(link)),
        )
        assert outcomes(replies) in ({"ok": 1, "not_found": 1}, {"ok": 1, "not_challenged": 1})


def test_links_taken_at_once_keep_to_the_limit_of_a_pair(guest):
    ann, bob = guest(), guest()
    links = [invite(ann) for _ in range(6)]
    replies = race(*(lambda link=link: bob.post(path(link, "/accept")) for link in links))
    assert (outcomes(replies)["ok"], len(listed(ann))) == (3, 3)


@pytest.fixture
def still(new_site):
    """A site whose time stands still, so that nothing expires until the test says so."""
    site = new_site()
    with site.time.stopped():
        yield site


def test_offers_expire_with_no_loss_unless_they_are_answered(still, guest):
    ann, bob = guest(still.url), guest(still.url)
    answered = bob.do("accept", ann.challenge(bob, expires_in=3))
    link, unanswered = invite(ann, expires_in=1), ann.challenge(bob, expires_in=3)
    with ann.watch(f"/v1/games/{unanswered['id']}/stream") as stream:
        still.advance(seconds=4)
        _, (_, declined) = stream
    assert declined["type"] == "ChallengeExpired"
    assert declined["at"] >= unanswered["expires_at"]
    assert ann.read(f"/v1/games/{answered['id']}") == answered
    assert (refused(bob.post(path(link, "/accept"))), listed(ann)) == ((404, "not_found"), [])
    assert ann.read("/v1/me")["stats"]["general"]["losses"] == 0
    assert "expires_at" not in ann.challenge(bob)


def test_what_a_crash_cut_short_is_done_after_it_and_after_a_restore(still, guest, tmp_path):
    ann, bob, file = guest(still.url), guest(still.url), tmp_path / "backup"
    kept, taken, withdrawn = invite(ann, "kept"), invite(ann), invite(ann)
    ok(ann.delete(path(withdrawn)))
    later = ann.challenge(bob, expires_in=3600)
    expiring = invite(ann, expires_in=2), ann.challenge(bob, expires_in=2)

    game = "00" + "g" * 18
    with still.without("game"), Dealer(still.redis_url) as dealer:
        # As when a gateway dies between taking a link and starting its duel.
        dealer.send_to_invitation(taken["id"], bob.id, Take(game))
        assert still.json("backup", file)["invitations"] == 4

    def all_is_done(site):
        site.advance(seconds=3, outage=True)
        assert ann.read(path(taken))["game"] == game
        assert ann.read(f"/v1/games/{expiring[1]['id']}")["status"] == "declined"
        assert site.json("status")["invitations"]["open"] == 1
        assert ann.read(f"/v1/games/{later['id']}")["status"] == "challenged"
        assert (listed(ann), invite(ann, "kept")) == ([kept["id"]], kept)
        assert ok(bob.post(path(taken, "/accept")))["id"] == game
        assert site.json("audit")["invitations"] == 4

    all_is_done(still)
    assert fivefold_json("restore", file, "--data", tmp_path / "data")["invitations"] == 4
    with Site(tmp_path) as restored:
        ann.base_url = bob.base_url = restored.url
        all_is_done(restored)

    with connect(still.redis_url) as client:
        client.zrem(history.PARTITION.schedule, kept["id"])
        client.zrem(game_keys.partition_of(later["id"]).schedule, later["id"])
        client.delete(history.PARTITION.stream(withdrawn["id"]))
    findings = still.json("audit", exits=1)["findings"]
    for named in (kept, later, withdrawn):
        assert any(named["id"] in str(finding) for finding in findings)


def test_links_taken_at_one_moment_keep_the_limit_of_3(new_site, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    cut_short, *links = (invite(ann) for _ in range(6))
    with site.holding("duels"), ThreadPoolExecutor() as threads:
        # Its request ended before the duel began, and the reaction has yet to start it.
        game = ids.game_id(ann.id, [bob.id], cut_short["id"], site.opened.partitions, SERVER)
        with Dealer(site.redis_url) as dealer:
            dealer.send_to_invitation(cut_short["id"], bob.id, Take(game))
        replies = list(threads.map(lambda link: bob.post(path(link, "/accept")), links))
    assert sum(reply.is_success for reply in replies) == 2
    site.settle()
    assert len(bob.read("/v1/me/games", status="active")["items"]) == 3


def test_a_challenge_counts_a_link_that_has_just_been_taken(new_site, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    link = invite(ann)
    ended = bob.do("decline", ann.challenge(bob))
    for _ in range(2):
        ann.challenge(bob)
    with site.holding("duels"):
        game = ids.game_id(ann.id, [bob.id], link["id"], site.opened.partitions, SERVER)
        with Dealer(site.redis_url) as dealer:
            dealer.send_to_invitation(link["id"], bob.id, Take(game))
        challenge = ann.send_command("/v1/challenges", rules="general", opponents=[bob.id])
        rematch = ann.send_command(f"/v1/games/{ended['id']}/rematch")
        assert refused(challenge) == refused(rematch) == (409, "too_many_challenges")


def test_challenges_and_links_at_one_moment_keep_the_limit_of_3(guest):
    for _ in range(5):
        ann, bob = guest(), guest()
        take = partial(bob.post, path(invite(ann), "/accept"))
        send = partial(ann.send_command, "/v1/challenges", rules="general", opponents=[bob.id])
        assert outcomes(race(take, send, send, send))["ok"] == 3
