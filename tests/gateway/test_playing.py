import pytest

from fivefold.rules import RULES
from tests.support.players import ok, play_out, refused


@pytest.mark.parametrize("rules", RULES)
def test_a_solo_game_is_played_to_the_end_and_ranked(guest, rules, site):
    ann = guest()
    game = play_out(ann.start(rules), ann)
    [seat] = game["seats"]
    assert (game["status"], game["turn"], seat["result"]) == ("finished", None, None)
    assert set(seat["card"]) == set(RULES[rules].boxes)
    site.settle()
    for period in ("current", "all-time"):
        row = ann.rank(ann.id, rules, period)
        assert (row["score"], row["game"]) == (seat["total"], game["id"])
        assert row["finished_at"] == ann.events(game["id"])[-1]["at"]
        assert row["player"]["guest"]


@pytest.mark.parametrize("rules", RULES)
def test_a_duel_gives_each_seat_its_result(guest, rules, site):
    ann, bob = guest(), guest()
    game = play_out(ann.challenge(bob, rules=rules), ann, bob)
    mine, theirs = (seat["total"] for seat in game["seats"])
    expected = "win" if mine > theirs else "loss" if mine < theirs else "tie"
    assert game["seats"][0]["result"] == expected
    site.settle()
    assert ann.rank(bob.id, rules)
    record = {"wins": mine > theirs, "ties": mine == theirs, "losses": mine < theirs}
    stats = ann.read(f"/v1/players/{ann.id}")["stats"][rules]
    assert stats == {"games": 1, "best": mine, "average": mine, **record}
    [rival] = ann.read(f"/v1/players/{ann.id}/rivals")["items"]
    assert rival == {"opponent": bob.session["player"], **record}


def test_a_table_of_four_plays_on_after_a_forfeit(guest):
    players = ann, *others = [guest() for _ in range(4)]
    game = ann.challenge(*others)
    for other in others:
        assert game["status"] == "challenged"
        game = other.do("accept", game)
    game = play_out(others[0].do("forfeit", game), *players)
    assert [len(seat["card"]) for seat in game["seats"]] == [14, 0, 14, 14]
    assert game["seats"][1]["result"] == "loss"


def test_held_dice_stay_and_a_read_shows_the_move(guest):
    ann = guest()
    first = ann.do("roll", ann.start())
    held = ann.do("hold", first, positions=[3, 0])
    second = ann.do("roll", held)
    assert second["turn"]["held"] == [0, 3]
    assert second["turn"]["dice"][::3] == first["turn"]["dice"][::3]
    assert ann.read(f"/v1/games/{first['id']}") == second
    assert ann.read(f"/v1/games/{first['id']}", at=held["version"]) == held
    later = ann.read(f"/v1/games/{first['id']}/events", after=2)["items"]
    assert [(one["version"], one["type"]) for one in later] == [(3, "DiceHeld"), (4, "DiceRolled")]


def test_a_late_turn_can_be_claimed(guest, new_site):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    with site.time.stopped():
        game = bob.do("accept", ann.challenge(bob, turn_seconds=60))
        site.advance(seconds=59)
        assert refused(bob.try_to("claim", game)) == (409, "too_early")
        site.advance(seconds=2)
        claimed = bob.do("claim", game)
    assert [seat["result"] for seat in claimed["seats"]] == ["loss", "win"]
    assert bob.events(game["id"])[-1]["at"] > game["turn"]["deadline"]


def test_practice_and_unfinished_cards_are_on_no_board(guest, site):
    ann = guest()
    play_out(ann.start(practice=True), ann)
    ann.do("forfeit", ann.play_turn(ann.start()))
    site.settle()
    assert len(ann.read("/v1/me/games", status="ended")["items"]) == 2
    assert ann.rank(ann.id, "general") is None
    assert ann.read("/v1/me")["stats"]["general"]["games"] == 0


def test_a_fourth_challenge_is_refused_until_one_ends(guest):
    ann, bob, cat = guest(), guest(), guest()
    first = ann.challenge(bob)
    ann.do("accept", bob.challenge(ann, rules="yahtzee", practice=True))
    ann.challenge(bob, rules="yahtzee_official")
    assert refused(bob.try_to_challenge(ann)) == (409, "too_many_challenges")
    ann.challenge(cat)
    ann.challenge(bob, cat)
    ann.do("decline", first)
    assert bob.challenge(ann)["status"] == "challenged"


def test_table_invitations_count_only_while_unanswered(guest):
    ann, bob, cat = guest(), guest(), guest()
    tables = [ann.challenge(bob, cat) for _ in range(3)]
    assert refused(ann.try_to_challenge(cat, bob)) == (409, "too_many_challenges")
    cat.do("accept", bob.do("accept", tables[0]))
    assert ann.challenge(cat, bob)["status"] == "challenged"


def test_the_seed_is_shown_nowhere_before_the_end(guest, site):
    ann = guest()
    game = ann.play_turn(ann.start())
    seen = str([game, ann.events(game["id"])])
    seed = ann.do("forfeit", game)["seed"]
    assert len(seed) == 64
    assert seed not in seen
    assert seed not in site.log_text()
    assert ann.token not in site.log_text()


def test_one_command_is_followed_through_all_three_logs(guest, site):
    ann = guest()
    reply = ann.try_to("forfeit", ann.start())
    ok(reply)
    command = reply.headers["Fivefold-Command"]
    site.settle()
    logged_by = {line["service"] for line in site.log() if line.get("command") == command}
    assert logged_by == {"gateway", "game", "ranking"}
