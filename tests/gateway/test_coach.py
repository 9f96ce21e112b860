from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from fivefold.api.views import Game
from fivefold.rules import RULES
from fivefold.solver.table_file import table_path
from tests.support.players import ok, play_out, refused
from tests.support.tables import build_held_up, has_numpy, solver_for
from tests.support.waiting import until


def path_of(game, what):
    return f"/v1/games/{game['id']}/{what}"


def follow_hints(player, game):
    while game["turn"]:
        best = player.read(path_of(game, "hint"))["moves"][0]
        if "box" in best:
            game = player.do("score", game, box=best["box"], cross_off=True)
        else:
            game = player.do("roll", game, hold=best["hold"])
    return game


@pytest.mark.parametrize("rules", RULES)
def test_a_player_who_follows_the_hints_makes_no_mistakes(guest, rules):
    par, ann = solver_for(rules).par, guest()
    game = ann.start(rules, practice=True)
    assert ann.read(path_of(game, "hint")) == {
        "expected": par,
        "moves": [{"hold": [], "expected": par}],
    }
    game = follow_hints(ann, game)
    [seat] = ann.read(path_of(game, "analysis"))["seats"]
    assert (seat["par"], seat["mistakes"], seat["total"]) == (par, 0, game["seats"][0]["total"])
    assert seat["par"] + seat["luck"] == pytest.approx(seat["total"])


def test_a_hint_is_for_the_player_on_turn_and_lists_every_allowed_box(guest, visitor):
    solver, ann, bob = solver_for("yahtzee"), guest(), guest()
    game = bob.do("accept", ann.challenge(bob, rules="yahtzee", practice=True))
    game = bob.do("roll", ann.play_turn(game))
    hint, seen = visitor.read(path_of(game, "hint")), msgspec.convert(game, Game)
    worths = [move["expected"] for move in hint["moves"]]
    assert worths == sorted(worths, reverse=True)
    assert hint["expected"] == worths[0] == solver.hint(seen.seats[1], seen.turn.dice, 1).expected
    assert {move["box"] for move in hint["moves"] if "box" in move} == seen.turn.options.keys()


def test_an_analysis_accounts_for_every_point_however_many_ask_at_once(guest, visitor):
    solver_for("general")
    ann, bob = guest(), guest()
    game = play_out(ann.challenge(bob), ann, bob)
    with ThreadPoolExecutor(8) as threads:
        analysis, *others = threads.map(visitor.read, [path_of(game, "analysis")] * 8)
    assert others == [analysis] * 7
    for seat, found in zip(game["seats"], analysis["seats"], strict=True):
        assert (found["player"], found["total"]) == (seat["player"], seat["total"])
        assert found["par"] + found["luck"] - found["mistakes"] == pytest.approx(seat["total"])
        assert sum(one["cost"] for one in found["decisions"]) == pytest.approx(found["mistakes"])
        assert (len(found["decisions"]), found["mistakes"] > 0) == (14, True)


def test_hints_need_a_practice_game_in_play_and_analyses_a_finished_game(guest):
    ann, bob = guest(), guest()
    ranked, waiting = ann.start(), ann.challenge(bob, practice=True)
    ended = ann.do("forfeit", ann.start(practice=True))
    declined = bob.do("decline", ann.challenge(bob))
    assert refused(ann.get(path_of(ranked, "hint"))) == (403, "not_practice")
    for game in (waiting, ended):
        assert refused(ann.get(path_of(game, "hint"))) == (409, "not_playing")
    for game in (ranked, waiting, declined):
        assert refused(ann.get(path_of(game, "analysis"))) == (409, "not_finished")
    for what in ("hint", "analysis"):
        assert refused(ann.get(path_of({"id": "nothing"}, what))) == (404, "not_found")


@pytest.mark.slow
def test_a_table_is_built_on_first_need_while_play_goes_on_and_is_kept(run, guest, tmp_path):
    tables = tmp_path / "data" / "tables"
    tables.mkdir(parents=True)
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    game, ended = ann.start(practice=True), ann.do("forfeit", ann.start())
    assert (list(tables.iterdir()), has_numpy(up.children()["gateway"])) == ([], False)

    table = table_path(tables, RULES["general"])
    table.write_bytes(b"torn by a power cut")
    with build_held_up(tables, "general"):
        for path in (path_of(game, "hint"), path_of(ended, "analysis")):
            reply = ann.get(path)
            assert (refused(reply), reply.headers["Retry-After"]) == ((503, "unavailable"), "2")
        game = ann.play_turn(game)
    until(lambda: ann.get(path_of(game, "hint")).status_code != 503, 180, "the table")
    hint, built = ann.read(path_of(game, "hint")), table.stat().st_ino
    assert has_numpy(up.children()["gateway"])
    assert [path.name for path in tables.glob("*.table")] == [table.name]

    up.stop()
    up.start()
    assert (ann.read(path_of(game, "hint")), table.stat().st_ino) == (hint, built)


def test_a_folder_that_cannot_hold_tables_is_named_in_the_log_only(run, guest, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "tables").touch()
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    game = ann.start(practice=True)
    ann.get(path_of(game, "hint"))
    until(lambda: f"Cannot keep the solver's tables in {tmp_path}" in up.log_text())
    reply = ann.get(path_of(game, "hint"))
    assert (refused(reply), str(tmp_path) in reply.text) == ((503, "unavailable"), False)
    ok(ann.try_to("roll", game))


def test_the_routes_are_described(visitor):
    paths = visitor.read("/openapi.json")["paths"]
    for path, schema in (
        ("/v1/bots", "Bots"),
        ("/v1/games/{id}/hint", "Hint"),
        ("/v1/games/{id}/analysis", "Analysis"),
    ):
        content = paths[path]["get"]["responses"]["200"]["content"]
        assert content["application/json"]["schema"]["$ref"].endswith(f"/{schema}")
