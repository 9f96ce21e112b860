"""Requests that arrive together, and requests that come again."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.players import ok, play_out, refused


def race(*requests):
    start = Barrier(len(requests))

    def run(request):
        start.wait()
        return request()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(run, requests))


def outcomes(replies):
    return Counter("ok" if reply.is_success else reply.json()["code"] for reply in replies)


def types(player, game):
    return [event["type"] for event in player.events(game["id"])]


def test_ten_raced_challenges_in_both_directions_leave_three(guest):
    ann, bob = guest(), guest()
    replies = race(*[lambda: ann.try_to_challenge(bob), lambda: bob.try_to_challenge(ann)] * 5)
    assert outcomes(replies) == {"ok": 3, "too_many_challenges": 7}


def test_twenty_raced_rolls_throw_three_times(guest):
    ann = guest()
    game = ann.start()
    replies = race(*[lambda: ann.try_to("roll", game)] * 20)
    assert outcomes(replies) == {"ok": 3, "no_throws_left": 17}
    assert types(ann, game).count("DiceRolled") == 3


def test_twenty_raced_requests_with_one_key_have_one_effect_and_one_reply(guest):
    ann = guest()
    starts = race(*[lambda: ann.send_command("/v1/games", "once", rules="general")] * 20)
    assert {(reply.status_code, reply.content) for reply in starts} == {(201, starts[0].content)}
    game = starts[0].json()
    rolls = race(*[lambda: ann.try_to("roll", game, "one throw")] * 20)
    assert {(reply.status_code, reply.content) for reply in rolls} == {(200, rolls[0].content)}
    assert types(ann, game) == ["GameStarted", "DiceRolled"]


def test_accept_raced_with_decline_has_one_outcome(guest):
    ann, bob = guest(), guest()
    for _ in range(10):
        game = ann.challenge(bob)
        replies = race(
            lambda game=game: bob.try_to("accept", game),
            lambda game=game: ann.try_to("decline", game),
        )
        assert outcomes(replies) == {"ok": 1, "not_challenged": 1}
        if replies[0].is_success:
            assert types(ann, game)[1:] == ["ChallengeAccepted", "GameStarted"]
            ann.do("forfeit", game)
        else:
            assert types(ann, game)[1:] == ["ChallengeDeclined"]


def test_a_repeat_gets_the_first_reply_even_after_the_game_has_ended(guest):
    ann = guest()
    game = ann.do("roll", ann.start())
    both = ann.do("roll", game, "both", hold=[1], entropy="00")
    last = ann.do("forfeit", game, "last")
    assert ann.do("roll", game, "both", hold=[1], entropy="00") == both
    assert ann.do("forfeit", game, "last") == last
    assert last["status"] == "finished"


def test_a_hold_that_changed_nothing_still_changes_nothing_when_repeated(guest):
    ann = guest()
    game = ann.do("hold", ann.do("roll", ann.start()), positions=[0])
    assert ann.do("hold", game, "idle", positions=[0]) == game
    later = ann.do("hold", game, positions=[4])
    assert ann.do("hold", game, "idle", positions=[0]) == game
    assert ann.read(f"/v1/games/{game['id']}") == later
    play_out(later, ann)
    assert ann.do("hold", game, "idle", positions=[0]) == game


def test_a_key_used_for_another_command_is_refused(guest):
    ann = guest()
    game = ann.do("roll", ann.start(key="first"), "second")
    reused = (422, "idempotency_key_reused")
    assert refused(ann.try_to("roll", game, "second", entropy="ff")) == reused
    assert refused(ann.try_to("forfeit", game, "second")) == reused
    assert refused(ann.send_command("/v1/games", "first", rules="yahtzee")) == reused


def test_keys_belong_to_one_player_and_one_game(guest):
    ann, bob = guest(), guest()
    games = [ann.start(key="k"), bob.start(key="k"), ann.challenge(bob, key="k")]
    assert len({game["id"] for game in games}) == 3
    assert bob.do("accept", games[2], "k")["status"] == "playing"
    assert ann.do("roll", games[0], "r")["id"] != ann.do("roll", games[2], "r")["id"]


def test_a_refusal_is_not_remembered(guest):
    ann = guest()
    game = ann.start()
    assert refused(ann.try_to("score", game, "k", box="chance")) == (409, "roll_first")
    ann.do("roll", game)
    assert "chance" in ann.do("score", game, "k", box="chance")["seats"][0]["card"]


def test_a_repeat_comes_before_a_stale_version_and_a_later_block(guest):
    ann, bob = guest(), guest()
    game = ann.challenge(bob, key="k")
    accepted = bob.do("accept", game, "k", expected_version=1)
    ok(bob.put(f"/v1/me/blocks/{ann.id}"))
    assert ann.challenge(bob, key="k") == game
    assert bob.do("accept", game, "k", expected_version=1) == accepted
    assert refused(ann.try_to("roll", game, expected_version=1)) == (409, "version_conflict")
