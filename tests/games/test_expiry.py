"""Challenges that expire, and duels that the server starts."""

import pytest

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import SERVER, idempotency_hash
from fivefold.features.games import history
from fivefold.features.games.check import check_history
from fivefold.features.games.commands import Accept, Challenge, Expire, Start, StartDuel
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import ChallengeExpired
from fivefold.features.games.state import Game, evolve

SEED = bytes(32)
TABLE = Challenge("general", ("bob", "cid"), expires_in=5)


def after(*steps, open_challenges=0):
    game = Game("game")
    for player, now, command in steps:
        for event in decide(game, command, Context(player, now, SEED, b"", open_challenges)):
            evolve(game, event)
    assert check_history(game.id, game.history, SEED) == []
    return game


def test_a_challenge_expires_also_when_some_have_accepted():
    game = after(("ann", 1000, TABLE), ("bob", 5999, Accept()), ("", 6000, Expire()))
    assert (game.history[-1], game.due_at) == (ChallengeExpired(6000, b"", SEED), None)


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([("", 5999, Expire())], "too_early"),
        ([("bob", 6000, Accept())], "not_challenged"),
        (
            [("bob", 2000, Accept()), ("cid", 2000, Accept()), ("", 6000, Expire())],
            "not_challenged",
        ),
    ],
)
def test_an_answer_and_an_expiry_have_one_outcome(steps, code):
    with pytest.raises(Refusal, match=code):
        after(("ann", 1000, TABLE), *steps)


def test_the_servers_duel_is_a_challenge_that_was_accepted_and_no_limit_refuses_it():
    by_hand = after(("ann", 1000, Start("general", ("bob",))), ("bob", 1000, Accept()))
    at_once = after(("ann", 1000, StartDuel("general", ("bob",))), open_challenges=3)
    assert list(map(history.encode, at_once.history)) == list(map(history.encode, by_hand.history))


def test_no_key_of_a_client_gives_the_servers_game_or_hash():
    assert ids.game_id("ann", ["bob"], "k", 4) != ids.game_id("ann", ["bob"], "k", 4, SERVER)
    hashes = {idempotency_hash("ann", "game", "k", Accept(), space)[:8] for space in (b"", SERVER)}
    assert len(hashes) == 2
