import json
from collections import Counter

import pytest

from fivefold import times
from fivefold.features.boards import named
from fivefold.features.boards.rows import TOP, TallyRow, read_rows
from fivefold.plugins import Board
from tests.support.games import Dealer
from tests.support.players import Visitor, play_out, refused
from tests.support.processes import fivefold_json
from tests.support.waiting import until

PLUGIN = """
from fivefold.plugins import Board

def thrown(game, seat):
    throws = [event for event in game.events if hasattr(event, "dice")]
    return sum(sum(throw.dice) for throw in throws if throw.player == seat.player)

BOARDS = [
    Board("pips", lambda game, seat: thrown(game, seat) / {divisor}, "sum", ("week", "all-time")),
    Board("fewest", score=lambda game, seat: -thrown(game, seat), combine="max"),
    Board("broken", score=lambda game, seat: 1 / 0),
]
"""


def counted(export, left_out):
    """The pips of each game, by player, from the exported events alone."""
    events = [json.loads(line) for line in export.read_text().splitlines()]
    left_out = left_out | {one["game"] for one in events if one.get("practice")}
    pips = Counter()
    for event in events:
        if "dice" in event and left_out.isdisjoint((event["game"], event["player"])):
            pips[event["player"], event["game"]] += sum(event["dice"])
    players = {player for player, _ in pips}
    return {one: [n for (player, _), n in pips.items() if player == one] for one in players}


def test_a_plugins_board_equals_a_count_from_the_export(redis_url, run, tmp_path):
    archive, plugin = f"sqlite:{tmp_path / 'archive'}", tmp_path / "club.py"
    store = ("--redis-url", redis_url, "--archive-url", archive)
    plugins, variables = ("--plugins", "club"), {"PYTHONPATH": str(tmp_path)}
    plugin.write_text(PLUGIN.format(divisor=10))
    with Dealer(redis_url, archive_url=archive) as dealer:
        ann, bob, banned = dealer.player(), dealer.player(), dealer.player()
        bot = dealer.player("Casual bot", id="bot-casual")
        games = [dealer.play(ann, other, at="2026-01-01").id for other in (bob, banned, bot, bob)]
        dealer.play(ann, practice=True)
        dealer.archive()

        def board(name):
            projection = named.projection_of(name.partition("/")[0])
            page = dealer.run(read_rows(dealer.store, projection, TallyRow, name, 100, TOP))
            return [(row.player, row.score / 1000) for row in page.rows]

        def agrees(divisor, *left_out):
            fivefold_json("export", "--output", tmp_path / "games", "--force", *store)
            pips = counted(tmp_path / "games", {bot, *left_out})
            sums = {player: sum(each) / divisor for player, each in pips.items()}
            until(lambda: dict(board("pips/all-time")) == sums)
            until(lambda: dict(board("fewest/all-time")) == {p: -min(n) for p, n in pips.items()})
            scores = [score for _, score in board("fewest/all-time")]
            return scores == sorted(scores, reverse=True)

        ranking = run("ranking", *store, *plugins, env=variables)
        assert agrees(10)
        assert board("pips/2026-W01") == board("pips/all-time")
        games += [dealer.play(bob, ann).id, dealer.play(bob).id]
        fivefold_json("player", "ban", banned, *store)
        for game in (games[0], games[4]):
            fivefold_json("void", game, "--reason", "A test", *store)
        assert agrees(10, banned, games[0], games[4])
        [warning] = until(lambda: fivefold_json("status", *store)["warnings"])
        assert "boards/broken has stopped: broken failed on game" in warning
        assert "ZeroDivisionError" in warning

        live = board("pips/all-time")
        rebuilt = fivefold_json("rebuild", "pips", "wins", *store, *plugins, env=variables)
        assert (rebuilt["projections"], board("pips/all-time")) == (
            ["boards/pips", "boards/wins"],
            live,
        )
        report = fivefold_json("audit", *store, *plugins, env=variables)
        assert (report["ok"], report["unchecked_boards"]) == (True, ["broken"])
        key = dealer.live(named.projection_of("pips")).key("best", "pips/all-time")
        dealer.ask("HDEL", key, ann)
        report = fivefold_json("audit", *store, *plugins, env=variables, exits=1)
        assert {finding["check"] for finding in report["findings"]} == {"board"}

        ranking.stop()
        plugin.write_text(PLUGIN.format(divisor=1000))
        run("ranking", *store, *plugins, env=variables)
        assert agrees(1000, banned, games[0], games[4])


def test_a_stopped_board_hides_the_banned_and_goes_on_once_its_game_is_voided(
    redis_url, run, tmp_path
):
    (tmp_path / "club.py").write_text(
        "from fivefold.plugins import Board\n"
        "BOARDS = [Board('odd', lambda game, seat: 1 / (len(game.seats) - 1))]"
    )
    store, variables = ("--redis-url", redis_url), {"PYTHONPATH": str(tmp_path)}
    site = run("up", *store, "--bots", "off", "--plugins", "club", env=variables)
    with Dealer(redis_url) as dealer, Visitor(site.url) as visitor:

        def shows(total, stopped):
            board = visitor.get("/v1/boards/odd/all-time").json()
            return (board.get("total"), board.get("stopped")) == (total, stopped)

        dealer.play(ann := dealer.player(), bob := dealer.player())
        until(lambda: shows(2, stopped=False))
        solo = dealer.play(ann).id
        until(lambda: shows(2, stopped=True))
        fivefold_json("player", "ban", bob, *store)
        until(lambda: shows(1, stopped=True))
        rebuild = ("rebuild", "odd", "wins", *store, "--plugins", "club")
        assert "All else" in fivefold_json(*rebuild, env=variables, exits=2)["error"]
        fivefold_json("void", solo, "--reason", "A test", *store)
        fivefold_json(*rebuild, env=variables)
        until(lambda: shows(1, stopped=False))


def test_named_boards_are_listed_paged_and_watched(studio, guest):
    ann, bob = guest(), guest()
    until(lambda: [one["building"] for one in ann.read("/v1/boards")["items"]] == [False] * 4)
    with ann.socket() as socket, ann.watch("/v1/boards/best-chance/today/stream") as stream:
        assert socket.ask("watch", board="Wins/This Week", limit=100)["ok"]
        game = play_out(ann.challenge(bob), ann, bob)
        bob.do("forfeit", bob.do("accept", ann.challenge(bob)))
        assert next(board for _, board in stream if board["total"])["titles"]["en"] == "Best chance"
        wins = 1 + (game["seats"][0]["result"] == "win")
        until(
            lambda: any(
                (r["player"]["id"], r["score"]) == (ann.id, wins)
                for r in socket.push()["board"]["items"]
            )
        )
    week = times.period_of("week", times.from_text(game["created_at"]), "UTC")
    assert ann.read(f"/v1/boards/wins/{week.lower()}")["period"] == week
    first = until(
        lambda: (page := ann.read("/v1/boards/best-chance/all-time", limit=1))["next"] and page
    )
    following = ann.read("/v1/boards/best-chance/all-time", cursor=first["next"])
    assert following["items"][0]["rank"] == 2
    with Visitor(studio.url) as visitor:
        paths = ("wins/today", "nothing/current", "wins/2026-W54", "best-chance/2026-02-30")
        assert [refused(visitor.get(f"/v1/boards/{one}"))[0] for one in paths] == [
            404,
            404,
            400,
            400,
        ]


@pytest.mark.parametrize(
    "terms", [{"name": "general"}, {"name": "A b"}, {"combine": "min"}, {"periods": "week"}]
)
def test_a_board_on_bad_terms_is_refused(terms):
    with pytest.raises(ValueError, match=r"cannot name|must be"):
        Board(**{"name": "mine", "score": max} | terms)


def test_a_plugin_that_cannot_be_loaded_is_named(tmp_path):
    done = fivefold_json("ranking", "--plugins", "absent", "--data", tmp_path, exits=2)
    assert "Cannot load the plugin absent" in done["error"]
