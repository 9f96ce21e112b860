"""Which games move ratings and count as wins, on a running site."""

import pytest

from fivefold.features.games import rated
from fivefold.features.games.conduct import Conduct
from fivefold.features.games.events import Terms
from fivefold.rules import RULES
from tests.support.players import ok
from tests.support.waiting import until

THREW, ABSENT = Conduct(True, False, None), Conduct(False, False, "timed_out")


@pytest.fixture
def site(new_site):
    own = new_site()
    with own.time.stopped():
        yield own


def changes(player):
    return player.read(f"/v1/players/{player.id}/ratings/general")["items"]


def is_rated(player, game):
    return player.read(f"/v1/games/{game['id']}")["rated"]


def turn(player, game):
    box = next(iter(player.do("roll", game)["turn"]["options"]))
    return player.do("score", game, box=box, cross_off=True)


def matched(site, *players):
    for player in players:
        ok(player.put("/v1/me/search", json={"rules": "general", "turn_seconds": 30}))
    site.settle()
    # Players whose ratings differ are paired only as their searches widen.
    game = until(lambda: players[0].read("/v1/me/search")["game"])
    return players[0].read(f"/v1/games/{game}")


def in_order(game, *players):
    return sorted(players, key=lambda one: one.id != game["turn"]["player"])


def test_only_a_tournament_excuses_a_player_who_never_came():
    cup, pool = Terms("tournament"), Terms("pool")
    assert not rated.by_conduct(cup, [THREW, ABSENT])
    assert rated.by_conduct(pool, [THREW, ABSENT])
    assert rated.by_conduct(cup, [Conduct(True, False, "gave_up"), Conduct(False, False, None)])
    assert not rated.by_conduct(pool, [ABSENT, Conduct(False, False, None)])


def test_every_way_to_start_rates_a_duel_only_between_registered_players(site, guest):
    ann, bob, visitor = guest().register(), guest().register(), guest()
    for rival, expected in ((visitor, False), (bob, True)):
        pooled = matched(site, ann, rival)
        challenged = rival.do("accept", ann.challenge(rival))
        ann.do("roll", challenged)
        ended = rival.do("forfeit", challenged)
        rematch = ok(ann.send_command(f"/v1/games/{ended['id']}/rematch"))
        link = ok(ann.send_command("/v1/invitations", rules="general"))
        invited = ok(rival.send_command(f"/v1/invitations/{link['id']}/accept"))
        assert {one["rated"] for one in (challenged, ended, rematch, invited, pooled)} == {expected}
        assert ann.read("/v1/me/search")["rated"] is expected
        assert rival.do("forfeit", pooled)["rated"] is False
        site.settle()
        assert [one["game"] for one in changes(ann)] == [ended["id"]] * expected
    body = {"rules": "general", "turn_seconds": 86_400}
    assert ok(visitor.put("/v1/me/search", json=body))["rated"] is False
    assert site.json("audit")["ok"]


def test_a_tournament_no_show_moves_no_rating_and_one_in_a_pool_does(site, guest):
    ann, bob = guest().register(), guest().register()
    terms = {"name": "Cup", "rules": "general", "format": "knockout", "turn_seconds": 30}
    path = f"/v1/tournaments/{ok(ann.send_command('/v1/tournaments', **terms))['id']}"
    for player, verb in ((ann, "join"), (bob, "join"), (ann, "start")):
        ok(player.send_command(f"{path}/{verb}"))
    site.settle()
    for expected in (False, True):
        game = matched(site, ann, bob) if expected else ann.read("/v1/me/games")["items"][0]
        assert game["rated"]
        turn(in_order(game, ann, bob)[0], game)
        site.advance(seconds=31)
        ended = ann.read(f"/v1/games/{game['id']}")
        assert [seat["result"] for seat in ended["seats"]] == ["win", "loss"]
        assert (ended["rated"], len(changes(ann)), len(changes(bob))) == (expected,) * 3


@pytest.mark.parametrize(
    "turns", [1, pytest.param(None, marks=pytest.mark.slow)], ids=["in play", "with a full card"]
)
def test_a_banned_players_opponent_is_shown_no_change(new_site, guest, turns):
    site = new_site()
    cheat, ann = guest(site.url).register(), guest(site.url).register()
    game = ann.do("accept", cheat.challenge(ann))
    game = turn(cheat, game)
    for _ in range(0 if turns else len(RULES["general"].boxes) - 1):
        turn(ann, game)
        turn(cheat, game)
    site.json("player", "ban", cheat.id, "--reason", "A test")
    site.settle()
    assert not is_rated(ann, game)
    if not turns:
        with site.holding("clean-up"):
            assert turn(ann, game)["rated"] is False
            site.settle()
            assert site.json("audit")["ok"]
        site.settle()
    assert ann.read(f"/v1/games/{game['id']}")["unrated"]
    assert changes(ann) == []
    assert site.json("audit")["ok"]


def test_the_wins_board_counts_a_game_once_every_seat_has_had_a_turn(site, guest):
    ann, bob = guest(), guest()
    for turns in range(3):
        game = bob.do("accept", ann.challenge(bob))
        for player in (ann, bob)[:turns]:
            turn(player, game)
        bob.do("forfeit", game)
    site.settle()
    assert [row["score"] for row in ann.read("/v1/boards/wins/all-time")["items"]] == [1]
    assert ann.read(f"/v1/players/{ann.id}")["stats"]["general"]["wins"] == 3
