from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.players import ok, refused


@pytest.mark.parametrize("seats", [1, 2, 3])
def test_all_who_ask_at_once_meet_in_one_game(guest, seats):
    players = first, *others = [guest() for _ in range(seats)]
    terms = {"rules": "yahtzee", "practice": True}
    game = first.challenge(*others, turn_seconds=60, **terms) if others else first.start(**terms)
    assert refused(first.try_to("rematch", game)) == (409, "not_finished")
    first.do("decline" if others else "forfeit", game)

    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda one: one.do("rematch", game), players * 2))

    [again] = {reply["id"] for reply in replies}
    again = first.read(f"/v1/games/{again}")
    assert (again["status"], again["turn_seconds"]) == ("playing", game["turn_seconds"])
    assert terms.items() <= again.items()
    assert refused(guest().try_to("rematch", game)) == (403, "not_a_player")


def test_a_declined_rematch_can_be_offered_again_unless_blocked(guest):
    ann, bob = guest(), guest()
    game = bob.do("decline", ann.challenge(bob))
    offered = bob.do("rematch", game, expires_in=600)
    assert (offered["seats"][0]["player"], "expires_at" in offered) == (bob.id, True)
    ann.do("decline", offered)
    second = ann.do("decline", bob.do("rematch", game))
    assert second["id"] != offered["id"]
    ok(ann.put(f"/v1/me/blocks/{bob.id}"))
    assert refused(bob.try_to("rematch", game)) == (403, "blocked")


def test_a_tables_rematch_counts_toward_the_limit_of_whoever_asks(guest):
    # With several first seats, some are in another partition than the asker's limit.
    asker, *others = (guest() for _ in range(7))
    ended = [asker.do("decline", one.challenge(asker, guest())) for one in others]
    asker.challenge(*others[:2])
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda game: asker.try_to("rematch", game), ended))
    turned_down = [refused(reply) for reply in replies if not reply.is_success]
    assert turned_down == [(409, "too_many_challenges")] * 4
