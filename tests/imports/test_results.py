"""`fivefold import results`, and all that follows from an imported result."""

import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from fivefold.engine import streams
from fivefold.features.imports import history
from fivefold.features.imports.history import Imported
from tests.support.operators import Operator
from tests.support.players import Visitor, play_out
from tests.support.processes import COMMAND, environment, fivefold, fivefold_json
from tests.support.waiting import until

PLAYERS = ["id,name", "1,Ann", "2,Bob"]
HEADER = "player,rules,score,finished"
RESULTS = [
    HEADER,
    "1,yatzy,300,2021-03-25 18:30:15",
    "Ann,Yatzy,200,2021-03-26 10:00:41",
    "1,yatzy,200,2021-03-26 10:00:41",
    "bob,yatzy,250,2021-04-01",
]


@pytest.fixture
def moved_in(new_site, bring):
    """Starts a site with the players and results above, and gives it with a visitor."""
    visitors = []

    def start(*flags):
        site = new_site(*flags)
        bring(site, "players", PLAYERS)
        assert bring(site, "results", RESULTS)["imported"] == 4
        site.settle()
        visitors.append(Visitor(site.url))
        return site, visitors[-1]

    yield start
    for visitor in visitors:
        visitor.close()


def rows(visitor, period="all-time", **query):
    return visitor.read(f"/v1/rankings/yatzy/{period}", **query)["items"]


def scores(visitor, period="all-time", **query):
    return [(row["player"]["name"], row["score"]) for row in rows(visitor, period, **query)]


def stats(visitor, player):
    own = visitor.read(f"/v1/players/{player}")["stats"]["yatzy"]
    return own["games"], own.get("imported", 0), own["best"], own["average"]


def in_redis(site):
    return site.run(site.opened.connection.one(history.LOG.stream, "XLEN", history.LOG.stream))


def test_results_are_on_the_boards_in_profiles_and_in_the_feed_but_not_in_redis(moved_in):
    site, visitor = moved_in()
    top, _ = rows(visitor)
    assert top["imported"]
    assert top["finished_at"] == "2021-03-25T18:30:15.000Z"
    assert scores(visitor) == [("Ann", 300), ("Bob", 250)]
    assert scores(visitor, "2021-04") == [("Bob", 250)]
    assert scores(visitor, at="2021-03-31") == [("Ann", 300)]
    assert stats(visitor, top["player"]["id"]) == (3, 3, 300, 233.33)
    months = visitor.read("/v1/champions/yatzy")["items"]
    assert [(one["period"], one["amendments"]) for one in months] == [
        ("2021-04", []),
        ("2021-03", []),
    ]
    assert months[1]["champion"] == top
    games = [one["game"] for one in visitor.read("/v1/changes")["items"] if one["type"] == "game"]
    assert [(one["imported"], one["seats"][0]["ranked"]) for one in games] == [(True, True)] * 4
    assert games[0]["id"] == top["game"]
    assert visitor.read("/v1/results")["items"] == []
    assert in_redis(site) == 0


@pytest.mark.slow
def test_a_repeat_adds_only_what_is_missing_and_gives_nothing_to_a_namesake(moved_in, bring, guest):
    site, visitor = moved_in()
    site.json("player", "erase", "Bob", "--yes", "--reason", "Asked")
    newcomer = guest(site.url).register("Bob")
    saved_again = [
        "Old scores;;;",
        "Finished;Score;Rules;Player",
        "01.04.2021 00:00;250;yatzy;Bob",
        *["26.03.2021 10:00;200,0;yatzy;Ann"] * 3,
        "25.03.2021 18:30;300;yatzy;Ann",
    ]
    report = bring(site, "results", saved_again, "--date-order", "dmy")
    assert (report["imported"], report["existing"], report["erased"]) == (1, 3, 1)
    recorded = site.json("actions")["items"]
    assert bring(site, "results", RESULTS)["imported"] == 0
    assert site.json("actions")["items"] == recorded
    site.settle()
    assert scores(visitor) == [("Ann", 300)]
    assert stats(visitor, newcomer.id)[0] == 0


@pytest.mark.slow
def test_each_bad_row_is_named_and_an_id_is_never_taken_for_a_name(new_site, bring):
    site = new_site()
    bring(site, "players", ["id,name", "42,Ann", "7,42"])
    lines = [
        HEADER,
        "42,yatzy,200,2021-03-25",
        "Ann,yatzy,375,2021-03-25",
        "Ann,yahtzee_official,1574,2021-03-25",
        "Zoe,poker,many,2999-01-01",
        "Ann,yatzy,200,",
        "Ann,yatzy,374,2021-03-25",
    ]
    expected = [
        (2, "--players-by"),
        (3, "a full card has 5 to 374"),
        (4, "no full card adds up to it"),
        *((5, one) for one in ("nobody's", "must be one of", "no whole number", "in the future")),
        (6, "`finished` is empty"),
    ]
    report = bring(site, "results", lines, exits=1)
    for fault, (line, words) in zip(report["faults"], expected, strict=True):
        assert fault["line"] == line
        assert words in fault["reason"]
    assert site.json("status")["imported_results"] == 0
    assert bring(site, "results", lines, "--skip-bad", "--players-by", "name")["imported"] == 2
    site.settle()
    with Visitor(site.url) as visitor:
        assert scores(visitor) == [("Ann", 374), ("42", 200)]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--archive-url", "off")])
def test_a_void_brings_up_the_next_card_and_everything_agrees(
    moved_in, bring, guest, flags, tmp_path
):
    site, visitor = moved_in(*flags)
    top = rows(visitor)[0]
    ann, result = top["player"]["id"], top["game"]
    mira = guest(site.url).register("Mira")
    played = play_out(mira.start("yatzy"), mira)
    bring(site, "results", [HEADER, "Mira,yatzy,5,2020-01-01"])
    with Operator(site.url, site.store) as operator:
        assert operator.do("void", "games", result)["voided"]
        assert operator.read(f"/v1/admin/games/{result}")["game"]["imported"]
        operator.do("void", "games", played["id"])
    site.settle()
    after_voids = [("Bob", 250), ("Ann", 200), ("Mira", 5)]
    assert scores(visitor) == scores(visitor, at="2022-01-01") == after_voids
    assert stats(visitor, ann) == (2, 2, 200, 200)
    march = visitor.read("/v1/champions/yatzy")["items"][1]
    assert [(one["type"], one["game"]) for one in march["amendments"]] == [("void", result)]
    exported = site.json("player", "export", ann, "--output", "-")["imported_results"]
    assert [(one["total"], one["voided"]) for one in exported] == [*[(200, False)] * 2, (300, True)]
    fivefold_json("mirror", site.url, "--into", f"sqlite:{tmp_path / 'mirror'}", "--once")
    with closing(sqlite3.connect(tmp_path / "mirror")) as mirror:
        query = "SELECT total FROM ranked_cards JOIN games ON id = game WHERE imported ORDER BY 1"
        assert mirror.execute(query).fetchall() == [(5,), (200,), (200,), (250,)]
    assert site.json("audit")["imported"] == 5
    assert re.search(r"losses +imported", fivefold("player", "show", ann, *site.store).stdout)
    assert all(one["imported_at"] > one["finished_at"] for one in exported)
    told = site.json("history", result)
    assert (told["game"]["imported"], told["game"]["voided"], told["events"]) == (True, True, [])
    assert "Ann scored 300 at 2021-03-25T18:30" in fivefold("history", result, *site.store).stdout

    assert not site.json("unvoid", result, "--reason", "Cleared")["voided"]
    assert len(site.json("player", "void-games", "Bob", "--reason", "Cheat")["games"]) == 1
    site.json("rebuild")
    assert scores(visitor) == [("Ann", 300), ("Mira", 5)]
    assert stats(visitor, ann) == (3, 3, 300, 233.33)


@pytest.mark.slow
def test_a_closed_month_gets_an_amendment_and_all_survives_a_restore(moved_in, bring, tmp_path):
    site, visitor = moved_in()
    late = [
        HEADER,
        "Bob,yatzy,310,2021-03-02",
        "Ann,yatzy,90,2021-03-02",
        "Ann,yacht,99,2021-03-02",
    ]
    bring(site, "results", late)
    site.settle()
    march = visitor.read("/v1/champions/yatzy")["items"][1]
    assert [row["score"] for row in (*march["rows"], march["champion"])] == [300, 310]
    assert [(one["imported"], one["player"]["name"]) for one in march["amendments"]] == [
        (True, "Bob")
    ]
    [yacht] = visitor.read("/v1/champions/yacht")["items"]
    assert (yacht["rows"], yacht["champion"]["score"]) == ([], 99)

    site.json("void", march["champion"]["game"], "--reason", "Made up")
    site.json("backup", tmp_path / "backup")
    copy = ("--data", tmp_path / "copy")
    fivefold_json("restore", tmp_path / "backup", *copy)
    assert fivefold_json("audit", *copy)["imported"] == 7
    assert site.json("export", "--output", tmp_path / "games.jsonl")["imported_left_out"] == 7
    (tmp_path / "late.csv").write_text("\n".join([*late, "2,yatzy,100,2021-05-01"]))
    report = fivefold_json("import", "results", tmp_path / "late.csv", *copy)
    assert (report["existing"], report["imported"]) == (3, 1)


@pytest.mark.slow
def test_an_import_that_is_killed_keeps_its_month_open_and_the_next_run_finishes_it(
    new_site, bring, tmp_path
):
    site, path = new_site(), tmp_path / "results.csv"
    bring(site, "players", PLAYERS)
    path.write_text("\n".join([HEADER, RESULTS[1], *[RESULTS[4]] * 2500, "1,yatzy,260,2021-04-30"]))
    command = [*COMMAND, "import", "results", path, *site.store]
    # It waits for the boards once it is 2,000 results ahead of them.
    with site.holding("boards"), subprocess.Popen(command, env=environment()) as first:
        try:
            until(lambda: site.run(history.end(site.opened)) > 2000, 60)
        finally:
            first.kill()
    site.settle()
    written = site.run(history.end(site.opened))
    with Visitor(site.url) as visitor:
        [march] = visitor.read("/v1/champions/yatzy")["items"]
        report = site.json("import", "results", path)
        site.settle()
        april, _ = visitor.read("/v1/champions/yatzy")["items"]
        assert stats(visitor, april["rows"][1]["player"]["id"])[0] == 2500
    assert march["period"] == "2021-03"
    assert (report["existing"], report["imported"]) == (written, 2502 - written)
    assert ([row["score"] for row in april["rows"]], april["amendments"]) == ([260, 250], [])
    # An import that has read an earlier end must not write.
    assert not site.run(history.append(site.opened, written, [], ""))


@pytest.mark.slow
def test_the_audit_finds_a_forged_result(moved_in):
    site, visitor = moved_in("--archive-url", "off")
    top, log = rows(visitor)[0], history.LOG.stream
    forged = Imported(top["game"], top["player"]["id"], "yatzy", 999, 10**12, 1, 10**12)
    site.run(site.opened.connection.one(log, "XADD", log, "0-*", "e", streams.encode(forged)))
    findings = site.json("audit", exits=1)["findings"]
    assert {one["found"] for one in findings if one["check"] == "import"} == {
        "others",
        "999",
        "more",
    }
