"""Guests who have had no game 90 days after joining."""

import pytest

from fivefold.features.games import lists
from fivefold.features.players import accounts, keys
from fivefold.store.errors import StoreDown
from tests.support.games import Dealer
from tests.support.players import ok, play_out, refused

CUP = {"name": "Spring cup", "rules": "general", "format": "swiss", "turn_seconds": 600}


def is_known(player):
    return player.get("/v1/me").is_success


@pytest.mark.slow
def test_only_a_guest_with_no_game_and_none_to_come_is_removed(new_site, guest):
    site = new_site("--archive-after", "0")
    idle, solo, private, ended, asked, waiting, inviting, entered = (
        guest(site.url) for _ in range(8)
    )
    member = guest(site.url).register()
    solo.start()
    private.start(private=True)
    play_out(ended.start(), ended)
    guest(site.url).challenge(asked)
    with Dealer(site.redis_url) as dealer:
        outside = dealer.player(external="ab" * 32)
    site.advance(days=89)
    newer = guest(site.url)
    ok(waiting.put("/v1/me/search", json={"rules": "general", "turn_seconds": 86400}))
    ok(inviting.send_command("/v1/invitations", rules="general"))
    cup = ok(member.post("/v1/tournaments", json=CUP))["id"]
    ok(entered.post(f"/v1/tournaments/{cup}/join"))
    site.advance(hours=23)
    assert is_known(idle)

    site.advance(hours=2)
    site.advance(minutes=1)
    assert refused(idle.get("/v1/me")) == (401, "unauthenticated")
    assert refused(member.get(f"/v1/players/{idle.id}")) == (404, "not_found")
    kept = (solo, private, ended, asked, waiting, inviting, entered, member, newer)
    assert list(map(is_known, kept)) == [True] * len(kept)
    assert site.run(accounts.get(site.opened, outside))
    assert not site.run(site.opened.connection.read_hash(keys.SET_ASIDE))
    assert site.json("audit")["ok"]


def test_a_first_game_keeps_its_guest_however_late_it_shows(redis_url, new_site, guest):
    site = new_site("--redis-url", redis_url, only=("game", "gateway"))
    unlisted, racing = guest(site.url), guest(site.url)
    unlisted.start()
    site.advance(days=91)
    assert (is_known(unlisted), is_known(racing)) == (True, False)
    # Its token was checked just before the account was set aside.
    with Dealer(redis_url) as dealer:
        dealer.start(racing.id)
    site.advance(minutes=1)
    assert is_known(racing)


def test_a_walk_that_fails_is_made_again_at_once(redis_url, new_site, guest, monkeypatch):
    async def fail_once(*_):
        monkeypatch.undo()
        raise StoreDown("The connection was lost.")

    site = new_site("--redis-url", redis_url, only=("game", "gateway"))
    idle = guest(site.url)
    monkeypatch.setattr(lists, "having_games", fail_once)
    site.advance(days=91)
    assert not is_known(idle)


@pytest.mark.slow
def test_a_removed_guest_leaves_no_socket_and_no_ban_to_end(new_site, guest):
    site = new_site()
    idle, banned = guest(site.url), guest(site.url)
    site.json("player", "ban", banned.id, "--until", "2200-01-01")
    with idle.watch("/v1/me/stream") as events:
        site.advance(days=91)
        list(events)
    ends = site.run(site.opened.connection.one(keys.BAN_ENDS, "ZCARD", keys.BAN_ENDS))
    assert not ends
    assert site.json("audit")["ok"]
