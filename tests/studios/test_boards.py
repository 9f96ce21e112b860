import json
import sys
from collections import Counter

import pytest

from fivefold import times
from fivefold.api.problems import Refusal
from fivefold.features.boards import named
from fivefold.features.boards.rows import TOP, TallyRow, read_rows
from fivefold.plugins import Board
from tests.support import house_rules
from tests.support.games import Dealer
from tests.support.house_rules import QUICK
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


@pytest.fixture
def write_plugin(tmp_path, monkeypatch):
    """Writes the module `club`, which a ranking service that starts afterwards imports afresh."""

    def write(text):
        (tmp_path / "club.py").write_text(text)
        sys.modules.pop("club", None)
        monkeypatch.syspath_prepend(tmp_path)

    yield write
    sys.modules.pop("club", None)


@pytest.mark.slow
def test_a_plugins_board_equals_a_count_from_the_export(
    redis_url, new_site, write_plugin, tmp_path
):
    archive = f"sqlite:{tmp_path / 'archive'}"
    store = ("--redis-url", redis_url, "--archive-url", archive)
    plugins, variables = ("--plugins", "club"), {"PYTHONPATH": str(tmp_path)}
    write_plugin(PLUGIN.format(divisor=10))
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
            site.settle()
            assert dict(board("pips/all-time")) == sums
            assert dict(board("fewest/all-time")) == {p: -min(n) for p, n in pips.items()}
            scores = [score for _, score in board("fewest/all-time")]
            return scores == sorted(scores, reverse=True)

        site = new_site(*store, *plugins)
        assert agrees(10)
        assert board("pips/2026-W01") == board("pips/all-time")
        games += [dealer.play(bob, ann).id, dealer.play(bob).id]
        fivefold_json("player", "ban", banned, *store)
        for game in (games[0], games[4]):
            fivefold_json("void", game, "--reason", "A test", *store)
        assert agrees(10, banned, games[0], games[4])
        [warning] = site.json("status")["warnings"]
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

        with site.without("ranking"):
            write_plugin(PLUGIN.format(divisor=1000))
        assert agrees(1000, banned, games[0], games[4])


def test_a_board_and_a_house_rule_never_share_a_name(new_site, write_plugin):
    plugin = "from fivefold.plugins import Board\nBOARDS = [Board('{}', lambda game, seat: 1)]"
    write_plugin(plugin.format("our-own"))
    site = new_site("--plugins", "club")
    site.settle()
    with pytest.raises(Refusal, match="the name of a board"):
        house_rules.add(site, QUICK.replace('"quick"', '"our_own"'))

    house_rules.add(site, QUICK)
    with site.without("ranking"):
        write_plugin(plugin.format("quick"))
    with Dealer(site.redis_url) as dealer, Visitor(site.url) as visitor:
        dealer.play(dealer.player())
        site.settle()
        board = visitor.read("/v1/boards/quick/all-time")
        assert (board["total"], board["stopped"]) == (0, True)
        assert visitor.read("/v1/rankings/quick/all-time")["total"] == 0
    assert "has the id of a rule set" in site.run(named.read(site.opened, "quick")).stopped


def test_a_stopped_board_hides_the_banned_and_goes_on_once_its_game_is_voided(
    new_site, write_plugin, tmp_path
):
    write_plugin(
        "from fivefold.plugins import Board\n"
        "BOARDS = [Board('odd', lambda game, seat: 1 / (len(game.seats) - 1))]"
    )
    site, variables = new_site("--plugins", "club"), {"PYTHONPATH": str(tmp_path)}
    with Dealer(site.redis_url) as dealer, Visitor(site.url) as visitor:

        def shows(total, stopped):
            site.settle()
            board = visitor.get("/v1/boards/odd/all-time").json()
            return (board.get("total"), board.get("stopped")) == (total, stopped)

        dealer.play(ann := dealer.player(), bob := dealer.player())
        assert shows(2, stopped=False)
        solo = dealer.play(ann).id
        assert shows(2, stopped=True)
        site.json("player", "ban", bob)
        assert shows(1, stopped=True)
        rebuild = ("rebuild", "odd", "wins", "--plugins", "club")
        assert "All else" in site.json(*rebuild, env=variables, exits=2)["error"]
        site.json("void", solo, "--reason", "A test")
        site.json(*rebuild, env=variables)
        assert shows(1, stopped=False)


def test_named_boards_are_listed_paged_and_watched(studio, guest):
    ann, bob = guest(), guest()
    studio.settle()
    assert [one["building"] for one in ann.read("/v1/boards")["items"]] == [False] * 4
    with ann.socket() as socket, ann.watch("/v1/boards/best-chance/today/stream") as stream:
        assert socket.ask("watch", board="Wins/This Week", limit=100)["ok"]
        game = play_out(ann.challenge(bob), ann, bob)
        duel = bob.do("accept", ann.challenge(bob))
        for _ in range(2):
            duel = (ann if duel["turn"]["player"] == ann.id else bob).play_turn(duel)
        bob.do("forfeit", duel)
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
    studio.settle()
    first = ann.read("/v1/boards/best-chance/all-time", limit=1)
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
    "terms",
    [
        {"name": "general"},
        {"name": "A b"},
        {"combine": "median"},
        {"at_least": 0},
        {"at_least": "3"},
        {"periods": "week"},
    ],
)
def test_a_board_on_bad_terms_is_refused(terms):
    with pytest.raises(ValueError, match=r"cannot name|must be"):
        Board(**{"name": "mine", "score": max} | terms)


def test_a_plugin_that_cannot_be_loaded_is_named(tmp_path):
    done = fivefold_json("ranking", "--plugins", "absent", "--data", tmp_path, exits=2)
    assert "Cannot load the plugin absent" in done["error"]
