import pytest

from fivefold.features.games.commands import Accept, Hold, Roll, Score
from fivefold.times import from_typed


def test_a_game_is_shown_at_any_version_or_time(dealer, operator):
    ann, bob = dealer.player("[bold]Антония :smile:"), dealer.player("Bob")
    dealer.now = "2026-01-01T10:00"
    game = dealer.start(ann, bob)
    dealer.send(game, bob, Accept())
    dealer.now = "2026-01-01T11:00"
    dice = dealer.send(game, ann, Roll()).dice
    dealer.send(game, ann, Hold((0,)))
    dealer.now = "2026-01-01T12:00"
    dealer.send(game, ann, Score("chance"))
    finished = dealer.finish(game)

    then = operator("history", game, "--at", "2026-01-01 13:59+02:00")
    assert (then["game"]["version"], len(then["events"])) == (5, 5)
    assert (then["game"]["turn"]["dice"], then["game"]["turn"]["held"]) == (list(dice), [0])

    text = operator.text("history", f" https://dice.example/games/{game.upper()} ")
    assert f"held    [{dice[0]}] {dice[1]} " in text
    assert f"[bold]Антония :smile:   scored {sum(dice)} in chance" in text
    [totals] = [line.split()[1:] for line in text.splitlines() if line.startswith("total")]
    assert totals == [str(seat.total) for seat in finished.seats]

    assert "Waiting for Bob" in operator.text("history", game, "--at", 1)
    assert "versions 1 to" in operator("history", game, "--at", 999, exits=2)["error"]
    assert "began later" in operator("history", game, "--at", "2025-12-31", exits=2)["error"]
    assert "no game" in operator("history", "nonsense", exits=2)["error"]


@pytest.mark.parametrize(
    "typed",
    ["2026-01-02", " 2026-01-02t00:00z ", "2026-01-02 02:00:00+02:00", "2026-01-02 00:00 utc"],
)
def test_a_time_is_read_as_people_type_it(typed):
    assert from_typed(typed) == 1767312000000


@pytest.mark.parametrize("typed", ["01/02/2026", "yesterday", "2026-13-01", ""])
def test_an_unclear_time_is_refused_with_an_example(typed):
    with pytest.raises(ValueError, match="such as 2026-12-24"):
        from_typed(typed)
