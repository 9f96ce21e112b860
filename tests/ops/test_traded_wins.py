"""Whose wins look arranged."""

import pytest

from fivefold.features.games.commands import Accept, Forfeit
from fivefold.features.games.events import (
    FinalSeat,
    GameFinished,
    GameStarted,
    PlayerForfeited,
    PlayerRemoved,
    Terms,
)
from fivefold.features.games.state import fold
from fivefold.features.moderation import cheats
from fivefold_ops.audit.traded_wins import NEW_MS, TradedWins
from tests.support.tables import share_tables, solver_for

NOW = 10 * NEW_MS
GAVE_UP = PlayerForfeited(NOW, b"", 1, None)


def won(winner, loser, *leaving, terms=None):
    started = GameStarted(NOW, b"", "general", (winner, loser), False, None, b"", terms=terms)
    seats = (FinalSeat(0, False, "win"), FinalSeat(0, False, "loss"))
    return fold("g", [started, *leaving, GameFinished(NOW, b"", b"", b"", seats)])


def reasons(games, joined=0):
    """Ann's, with each game added up in a process of its own."""
    whole = TradedWins()
    for game in games:
        (part := TradedWins()).add(game, dict.fromkeys(game.players, joined))
        whole.merge(part)
    return whole.weigh("ann")[0]


def test_wins_by_early_forfeits_count_when_they_are_most_of_a_players_wins():
    forfeits = [won("ann", f"quitter {n}", GAVE_UP) for n in range(5)]
    assert (reasons(forfeits), reasons(forfeits[1:])) == (["early_forfeits"], [])
    assert reasons(forfeits + [won("ann", f"rival {n}") for n in range(6)]) == []
    assert reasons([won("ann", f"cheat {n}", PlayerRemoved(NOW, b"", 1)) for n in range(9)]) == []


def test_friends_who_win_in_turn_are_no_lead_but_those_who_always_lose_are():
    wins = [won("ann", friend) for friend in ("bob", "cid") * 10]
    assert reasons(wins) == ["few_opponents"]
    assert reasons(wins + [won(friend, "ann") for friend in ("bob", "cid") * 7]) == []
    assert reasons([won("ann", "bot-casual")] * 20) == []


def test_private_games_neither_make_a_lead_nor_hide_one():
    private = Terms("challenge", private=True)
    assert reasons([won("ann", "bob", terms=private)] * 10) == []
    cover = [won("bob", "ann", terms=private)] * 10
    assert reasons([won("ann", "bob")] * 10 + cover) == ["few_opponents"]


def test_new_accounts_are_a_lead_only_if_they_nearly_always_lose():
    wins = [won("ann", f"guest {n}") for n in range(10)]
    assert (reasons(wins, joined=NOW - 1000), reasons(wins)) == (["new_accounts"], [])
    assert reasons(wins + [won(f"other {n}", "ann") for n in range(7)], joined=NOW - 1000) == []


@pytest.mark.slow
def test_the_audit_and_the_console_list_a_farmer_who_never_filled_a_box(dealer, operator, tmp_path):
    solver_for("general")
    farmer, stooge = dealer.player("Farmer"), dealer.player()
    for loser in (*[stooge] * 20, *(dealer.player() for _ in range(8))):
        game = dealer.start(farmer, loser)
        dealer.send(game, loser, Accept())
        dealer.send(game, loser, Forfeit())
    flags = ("--fair-play", "--jobs", 2, "--data", share_tables(tmp_path / "data"))
    assert "28" in operator.text("audit", *flags).partition("Farmer")[2]
    [lead] = dealer.run(cheats.read_leads(dealer.store)).items
    assert lead.reasons == ["early_forfeits", "few_opponents", "new_accounts"]
    assert (lead.player.id, lead.wins, lead.wins_against_few) == (farmer, 28, 22)
