"""`fivefold mirror` against the site that it follows."""

import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import msgspec
import pytest
from structlog.testing import capture_logs

from fivefold.api.problems import Refusal
from fivefold.client import Client
from fivefold.features.moderation import moderation, standings
from fivefold.features.moderation.actions import Act
from fivefold_ops.mirror import following, tables
from tests.archive.databases import InPostgres, InSQLite
from tests.support.games import Dealer
from tests.support.processes import Service, fivefold, fivefold_json
from tests.support.site import Site
from tests.support.tools import ROOT
from tests.support.waiting import until

ACT = Act("Olga", "command", "A test")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Ann has won three in a row, around a loss to a cheat. The cheat has the best cards."""
    with (
        Site(tmp_path_factory.mktemp("club"), only=["gateway"]) as site,
        Dealer(site.redis_url) as dealer,
    ):
        ann, bob, cheat = map(dealer.player, ("Ann", "Боб O'Neil\\", "Cheat"))
        duels = [(bob, 10), (bob, 20), (cheat, 10), (bob, 20), (bob, 20), (bob, 10), (bob, 20)]
        games = [
            dealer.play(ann, other, totals=(total, 15), at=f"2020-01-1{day}T12:00:00Z").id
            for day, (other, total) in enumerate(duels)
        ]
        dealer.run(standings.change(dealer.store, ACT, "void", games[2], cheat))
        for day in range(3):
            dealer.play(cheat, totals=[27], at=f"2020-02-1{day}T12:00:00Z")
        dealer.run(moderation.ban(dealer.store, ACT, cheat))
        voided = dealer.play(bob, totals=[26], at="2020-02-20T12:00:00Z").id
        dealer.run(standings.change(dealer.store, ACT, "void", voided))
        dealer.play(ann, totals=[25], practice=True, at="2020-02-21T12:00:00Z")
        yield site


def copy_once(site, database):
    async def copy():
        async with Client(site.url) as client:
            return await following.copy_once(client, database.url)

    return site.run(copy())


def test_the_docs_queries_and_columns_are_right(club, database):
    mirrored = fivefold_json("mirror", club.url, "--into", database.url, "--once")
    assert mirrored == {"players": 3, "games": 12}
    page = (ROOT / "docs/dashboards/sql.md").read_text()
    active, averages, streaks = map(database.sql, re.findall(r"```sql\n(.*?)```", page, re.DOTALL))
    assert active == [("2020-01", 2), ("2020-02", 1)]
    assert [(*row[:3], float(row[3])) for row in averages] == [
        ("Ann", "general", 7, 15.7),
        ("Боб O'Neil\\", "general", 6, 15.0),
    ]
    assert streaks[0] == ("Ann", 3)
    for table, columns in re.findall(r"^\| `(\w+)` \| (.*) \|$", page, re.MULTILINE):
        assert database.sql(f"SELECT {columns.replace('`', '')} FROM {table}")
    sums = "SELECT sum(points) FROM boxes WHERE boxes.game = seats.game AND boxes.seat = seats.seat"
    assert not database.sql(f"SELECT 1 FROM seats WHERE total != upper_bonus + ({sums})")


def test_tables_that_are_not_a_mirror_s_are_left_alone(club, database):
    database.sql("CREATE TABLE games (id TEXT)")
    done = fivefold("mirror", club.url, "--into", database.url, "--once")
    assert (done.returncode, "no mirror made" in done.stderr) == (2, True)
    assert database.sql("SELECT count(*) FROM games") == [(0,)]


@pytest.mark.parametrize(
    ("url", "into", "cause"),
    [
        ("ftp://dice", "sqlite:{}/new", "Expected a URL"),
        ("{}/v1/changes", "sqlite:{}/new", "the site's home page"),
        ("", "off", "write sqlite:PATH"),
        ("", "sqlite:{}", "Cannot keep a mirror"),
    ],
)
def test_bad_input_is_named(club, tmp_path, url, into, cause):
    url = url.format(club.url) or club.url
    done = fivefold("mirror", url, "--into", into.format(tmp_path), "--json")
    assert (done.returncode, cause in done.stdout) == (2, True), done.stdout


def test_another_history_replaces_the_rows_and_no_reader_finds_none(
    club, new_site, database, monkeypatch
):
    other = new_site(only=["gateway"])
    with Dealer(other.redis_url) as dealer:
        dealer.play(dealer.player("Undone"))
    copy_once(other, database)
    database.sql("CREATE VIEW mine AS SELECT name FROM ranked_cards")
    seen, write = [], tables.write

    def write_and_look(*args, **details):
        write(*args, **details)
        seen.append({name for (name,) in database.sql("SELECT name FROM mine")})

    monkeypatch.setattr(following, "PAGE", 4)
    monkeypatch.setattr(tables, "write", write_and_look)
    with capture_logs() as logged:
        assert copy_once(club, database) == {"players": 3, "games": 12}
    assert "the mirror has replaced its rows" in [line["event"] for line in logged]
    assert len(seen) > 3
    assert all("Undone" in names for names in seen[:-1])
    assert seen[-1] == {"Ann", "Боб O'Neil\\"}
    for table in ("seats", "boxes"):
        assert database.sql(f"SELECT count(DISTINCT game) FROM {table}") == [(12,)]


def test_a_mirror_that_another_has_overtaken_writes_nothing_stale(club, tmp_path, monkeypatch):
    database, write, cursors = InSQLite(tmp_path), tables.write, []

    def write_second(*args, **details):
        if not cursors:
            fivefold_json("mirror", club.url, "--into", database.url, "--once")
        try:
            write(*args, **details)
        finally:
            cursors.append(database.sql("SELECT cursor FROM mirror"))

    monkeypatch.setattr(following, "PAGE", 4)
    monkeypatch.setattr(tables, "write", write_second)
    assert copy_once(club, database) == {"players": 3, "games": 12}
    assert len(cursors) == 1


def test_it_sends_its_token_and_ends_if_it_is_refused(tmp_path):
    class MembersOnly(BaseHTTPRequestHandler):
        def do_GET(self):
            refusal = Refusal("forbidden", f"Not for {self.headers['Authorization']}.")
            self.send_response(403)
            self.end_headers()
            self.wfile.write(msgspec.json.encode(refusal.problem()))

    with HTTPServer(("127.0.0.1", 0), MembersOnly) as server:
        Thread(target=server.handle_request, daemon=True).start()
        words = (f"127.0.0.1:{server.server_port}", "--into", InSQLite(tmp_path).url)
        refused = fivefold_json("mirror", *words, exits=2, env={"FIVEFOLD_TOKEN": " sesame\r"})
    assert refused == {"error": "Not for Bearer sesame."}


@pytest.mark.slow
def test_a_site_for_members_makes_it_ask_for_a_token(new_site, tmp_path):
    site = new_site("--access", "members", only=["gateway"])
    words = ("mirror", site.url, "--into", InSQLite(tmp_path).url)
    assert "is for members. Give --token" in fivefold_json(*words, exits=2)["error"]
    assert "refuses that token" in fivefold_json(*words, "--token", "old", exits=2)["error"]


def test_it_waits_out_a_restart_of_postgresql(new_site, postgres, tmp_path):
    site, database = new_site(only=["gateway"]), InPostgres(postgres)
    with Service(tmp_path, "mirror", site.url, "--into", database.url) as mirror:
        until(lambda: "up to date" in mirror.log_text())
        postgres.stop()
        with Dealer(site.redis_url) as dealer:
            game = dealer.play(dealer.player()).id
        until(lambda: "is waiting" in mirror.log_text())
        postgres.start()
        until(lambda: database.sql("SELECT id FROM games") == [(game,)])


def test_a_new_site_s_archive_is_not_taken_for_an_empty_database(new_site, database):
    site = new_site("--archive-url", database.url, only=["gateway", "ranking"])
    site.settle()
    with pytest.raises(OSError, match="no mirror made"):
        copy_once(site, database)
    # It is not bound to that store before anything has moved to it.
    assert database.sql("SELECT * FROM identity") == []


@pytest.mark.parametrize("status", [None, 404, 429, 502])
def test_a_password_in_the_site_s_url_is_sent_and_never_shown(club, status):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers["Authorization"])
            if status:
                self.send_error(status)

    async def ask(url):
        async with Client(url, patience=0) as client:
            await client.changes()

    sent = []
    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises((OSError, Refusal), match=f"127.0.0.1:{server.server_port}") as caught:
            club.run(ask(f"http://ann:sesame@127.0.0.1:{server.server_port}"))
    assert sent == ["Basic YW5uOnNlc2FtZQ=="]
    assert "sesame" not in str(caught.value)
