"""A consumer of the feed of changes that only overwrites by id ends up equal to the site."""

import shutil
from contextlib import aclosing, closing

import pytest

from fivefold.client import Client
from fivefold.features.games.commands import Forfeit
from fivefold.features.moderation import moderation, months, standings
from fivefold.features.moderation import tournaments as moderated
from fivefold.features.moderation.actions import Act
from fivefold.features.players.keys import ACTIONS
from fivefold_gateway.reads.changes import Bookmark
from fivefold_gateway.reads.logs import pack_cursor, unpack_cursor
from tests.fixtures import stores
from tests.support.games import Dealer
from tests.support.players import Player, Visitor, ok, play_out, refused
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer
from tests.support.site import Site

ACT = Act("Olga", "command", "A test")
REWOUND = (410, "history_rewound")


class Copy:
    def __init__(self, visitor, cursor=""):
        self.visitor, self.cursor = visitor, cursor
        self.game, self.player, self.month, self.tournament = {}, {}, {}, {}

    @property
    def state(self):
        return self.game, self.player, self.month, self.tournament

    def take(self, change):
        thing = change[change["type"]]
        getattr(self, change["type"])[thing["id"]] = thing

    def catch_up(self, limit=100):
        while True:
            page = self.visitor.read("/v1/changes", cursor=self.cursor, limit=limit)
            assert len(page["items"]) <= limit
            self.cursor = page["next"]
            for change in page["items"]:
                self.take(change)
            if len(page["items"]) < limit:
                return self


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("club")) as site:
        yield site


@pytest.fixture
def dealer(club):
    with Dealer(club.redis_url) as one:
        yield one


@pytest.fixture
def copy(club):
    with Visitor(club.url) as visitor:
        yield Copy(visitor, "latest").catch_up()


def counts(game):
    return [(seat["ranked"], seat["result"], seat["disqualified"]) for seat in game["seats"]]


def test_a_game_comes_again_with_each_correction(club, dealer, copy):
    ann, bob = dealer.player("Ann"), dealer.player("Bob")
    duel = dealer.play(ann, bob, totals=(20, 10)).id
    game, shown = copy.catch_up().game[duel], copy.visitor.read(f"/v1/games/{duel}")
    assert [seat["card"] for seat in game["seats"]] == [seat["card"] for seat in shown["seats"]]
    assert [seat["total"] for seat in game["seats"]] == [20, 10]
    assert counts(game) == [(True, "win", False), (True, "loss", False)]
    assert (game["rated"], game["voided"]) == (shown["rated"], False)
    assert copy.player[ann] == {
        "id": ann,
        "name": "Ann",
        "guest": False,
        "bot": False,
        "state": "active",
    }

    dealer.run(standings.change(dealer.store, ACT, "void", duel, ann))
    assert counts(copy.catch_up().game[duel]) == [(False, None, True), (True, None, False)]
    dealer.run(standings.change(dealer.store, ACT, "void", duel))
    voided = copy.catch_up().game[duel]
    assert (voided["voided"], voided["rated"]) == (True, False)
    assert not any(seat["ranked"] for seat in voided["seats"])
    dealer.run(standings.change(dealer.store, ACT, "unvoid", duel))
    assert copy.catch_up().game[duel] == game


def test_only_a_person_s_full_card_outside_practice_is_ranked(dealer, copy):
    ann = dealer.player()
    practice, given_up = dealer.play(ann, practice=True).id, dealer.start(ann)
    dealer.send(given_up, ann, Forfeit())
    dealer.start(ann)
    ranked = {one["id"]: one["seats"][0]["ranked"] for one in copy.catch_up().game.values()}
    assert ranked == {practice: False, given_up: False}


def test_a_player_comes_again_with_each_change_and_an_erased_name_never(club, dealer, copy):
    def seen():
        player = copy.catch_up().player[cat.id]
        return player["name"], player["guest"], player["state"]

    with closing(Player(club.url)) as cat:
        dealer.play(cat.id)
        assert seen()[1:] == (True, "active")
        cat.register("Catherine")
    assert seen() == ("Catherine", False, "active")
    club.settle()
    assert copy.visitor.rank(cat.id, "general")["player"]["state"] == "active"
    dealer.run(moderation.ban(dealer.store, ACT, cat.id))
    assert seen() == ("Banned player", False, "banned")
    dealer.run(moderation.erase(dealer.store, ACT, cat.id))
    assert seen() == ("Deleted player", False, "erased")
    assert "Catherine" not in copy.visitor.get("/v1/changes?limit=500").text


def test_a_month_s_title_passes_on_once_the_boards_have_followed(club, dealer, copy):
    def champions():
        month = copy.catch_up().month["2020-03"]
        return [one["player"] for one in month["champions"]] if month["closed"] else None

    players = first, second, third = [dealer.player() for _ in range(3)]
    games = [
        dealer.play(player, totals=[total], at="2020-03-10T12:00:00Z").id
        for player, total in zip(players, (25, 20, 15), strict=True)
    ]
    club.settle()
    assert champions() == [first]
    with club.holding("boards", "months"):
        dealer.run(moderation.ban(dealer.store, ACT, first))
        assert champions() == [first]
    club.settle()
    assert champions() == [second]
    dealer.run(standings.change(dealer.store, ACT, "void", games[1]))
    club.settle()
    assert champions() == [third]
    with club.holding("months"):
        dealer.run(months.reopen(dealer.store, ACT, "2020-03"))
        assert champions() is None
    club.settle()
    assert champions() == [third]


def test_a_cup_comes_again_when_it_is_renamed_passed_on_or_its_name_erased(club, dealer, copy):
    def seen():
        shown, kept = host.read(path), copy.catch_up().tournament[cup]
        assert kept["winner"] == (shown["winner"] and shown["winner"]["id"])
        return kept["name"], kept["winner"]

    host, *entrants = [Player(club.url).register() for _ in range(3)]
    with closing(host), closing(entrants[0]), closing(entrants[1]):
        terms = {"name": "Hosted Cup", "rules": "general", "format": "swiss", "turn_seconds": 600}
        cup = ok(host.post("/v1/tournaments", json=terms))["id"]
        path = f"/v1/tournaments/{cup}"
        for one in entrants:
            ok(one.post(f"{path}/join"))
        ok(host.post(f"{path}/start"))
        club.settle()
        assert not copy.catch_up().tournament
        [[pairing]] = host.read(path)["rounds"]
        winner, loser = pairing["players"]
        dealer.finish(pairing["game"], totals=(20, 10))
        club.settle()
        assert seen() == ("Hosted Cup", winner)
        assert copy.player[host.id]["name"] == host.name

        dealer.run(moderated.rename(dealer.store, ACT, cup, "Spring Cup"))
        assert seen() == ("Spring Cup", winner)
        dealer.run(standings.change(dealer.store, ACT, "void", pairing["game"], winner))
        assert seen() == ("Spring Cup", loser)
        dealer.run(moderation.erase(dealer.store, ACT, host.id))
        del host.headers["Authorization"]
        assert seen() == (f"Tournament {cup[1:5]}", loser)


def test_pages_of_any_size_and_each_cursor_of_a_stream_give_the_same(club, dealer, copy):
    start, visitor = copy.cursor, copy.visitor
    players = [dealer.player() for _ in range(3)]
    games = [dealer.play(*players).id, dealer.play(players[0]).id]
    dealer.run(standings.change(dealer.store, ACT, "void", games[0]))
    dealer.run(moderation.ban(dealer.store, ACT, players[1]))
    club.settle()
    whole = copy.catch_up().state
    assert (len(copy.game), len(copy.player)) == (2, 3)
    for limit in (1, 2, 3):
        assert Copy(visitor, start).catch_up(limit).state == whole

    with visitor.watch("/v1/changes/stream", **{"Last-Event-ID": start}) as stream:
        sent = [next(stream) for _ in range(5)]
    for count, (cursor, _) in enumerate(sent, 1):
        resumed = Copy(visitor, cursor)
        for _, change in sent[:count]:
            resumed.take(change)
        assert resumed.catch_up().state == whole


def test_a_socket_is_told_of_a_void(dealer, copy):
    game = dealer.play(dealer.player()).id
    with copy.visitor.socket() as socket:
        assert socket.ask("watch", changes=True, cursor="latest")["ok"]
        dealer.run(standings.change(dealer.store, ACT, "void", game))
        player, push = socket.push(), socket.push()
        assert socket.ask("unwatch", changes=True)["ok"]
    assert player["change"]["type"] == "player"
    assert (push["change"]["game"]["id"], push["change"]["game"]["voided"]) == (game, True)
    assert not Copy(copy.visitor, push["cursor"]).catch_up().game


def test_the_python_client_pages_and_watches(club, dealer):
    async def read(cursor):
        async with Client(club.url) as client, aclosing(client.watch_changes(cursor)) as stream:
            watched = [await anext(stream) for _ in range(2)]
            return watched, await client.changes(cursor, limit=2), await client.changes("latest")

    with Visitor(club.url) as visitor:
        start = visitor.read("/v1/changes", cursor="latest")["next"]
    game = dealer.play(ann := dealer.player(), rules="yatzy").id
    [(player, _), (finished, cursor)], page, latest = club.run(read(start))
    assert (player.player.id, finished.game.id) == (ann, game)
    assert "two_pairs" in finished.game.seats[0].card
    assert (page.items, page.next, latest.items) == ([player, finished], cursor, [])


def test_a_cursor_that_the_feed_did_not_give_is_refused(copy):
    results = copy.visitor.read("/v1/results", cursor="latest")["next"]
    for cursor in ("abc", results, copy.cursor[:-4]):
        reply = copy.visitor.get("/v1/changes", params={"cursor": cursor})
        assert refused(reply) == (400, "invalid_request")


def test_no_made_up_cursor_keeps_a_place_of_its_own_at_the_end(copy):
    """Followers at the end share one read, which one caller must not be able to multiply."""

    def after(**changed):
        cursor = pack_cursor(end._replace(**changed))
        return copy.visitor.get("/v1/changes", params={"cursor": cursor})

    end = unpack_cursor(copy.cursor, Bookmark)
    beyond = {"positions": (10**9, *end.positions[1:]), "checksums": (0, *end.checksums[1:])}
    assert refused(after(**beyond)) == REWOUND
    for changed in ({"begun": (999, 1)}, {"months": (end.months[0], 999)}, {"months": (1, 1)}):
        assert ok(after(**changed))["next"] == copy.cursor


def test_the_archive_gives_what_redis_gave(new_site, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    duel = play_out(ann.challenge(bob), ann, bob)["id"]
    before = Copy(ann).catch_up()
    site.advance(days=2)
    with Dealer(site.redis_url) as dealer:
        assert not dealer.ask("EXISTS", f"fivefold:{{p{int(duel[:2], 16)}}}:game:{duel}")
    after = Copy(ann).catch_up(limit=2)
    assert (after.game, after.player) == (before.game, before.player)
    assert not Copy(ann, before.cursor).catch_up().game


def test_a_cursor_is_rewound_if_a_log_has_lost_its_entry_even_once_it_has_grown_again(new_site):
    site = new_site(only=["gateway"])
    with Dealer(site.redis_url) as dealer, Visitor(site.url) as visitor:
        games = [dealer.play(dealer.player()).id for _ in range(2)]
        dealer.run(standings.change(dealer.store, ACT, "void", games[0]))
        query = {"cursor": Copy(visitor).catch_up().cursor}
        with visitor.watch(f"/v1/changes/stream?cursor={query['cursor']}") as stream:
            # This is what a failover to a replica that was behind does.
            dealer.ask("DEL", ACTIONS)
            assert list(stream) == []
        assert refused(visitor.get("/v1/changes", params=query)) == REWOUND
        dealer.run(standings.change(dealer.store, ACT, "void", games[1]))
        assert refused(visitor.get("/v1/changes", params=query)) == REWOUND
        assert refused(visitor.get("/v1/changes/stream", params=query)) == REWOUND
        with visitor.socket() as socket:
            assert socket.ask("watch", changes=True, **query)["error"]["code"] == "history_rewound"


@pytest.mark.slow
def test_after_a_repair_even_a_cursor_from_before_the_loss_is_rewound(tmp_path):
    def site_on(server, name):
        store = ("--redis-url", server.url, "--archive-url", archive)
        return Site(tmp_path / name, *store, only=["gateway"])

    archive = f"sqlite:{tmp_path}/archive"
    with RedisServer(tmp_path / "redis") as server, Dealer(server.url, archive_url=archive) as old:
        kept = old.play(ann := old.player()).id
        old.archive()
        with site_on(server, "first") as site, Visitor(site.url) as visitor:
            cursor = Copy(visitor).catch_up().cursor
        shutil.copytree(tmp_path / "redis", tmp_path / "older")
        old.play(ann)
        old.archive()
    with RedisServer(tmp_path / "older") as server:
        store = ("--redis-url", server.url, "--archive-url", archive)
        assert fivefold_json("repair", "--accept-loss", *store)["lost"]
        with site_on(server, "second") as site, Visitor(site.url) as visitor:
            assert refused(visitor.get("/v1/changes", params={"cursor": cursor})) == REWOUND
            assert Copy(visitor).catch_up().game.keys() == {kept}


def test_a_release_s_store_gives_what_the_site_shows(redis_url, tmp_path, new_site):
    cast, archive = stores.load("format-2", redis_url), stores.archive_of("format-2", tmp_path)
    site = new_site("--redis-url", redis_url, "--archive-url", archive, only=["gateway"])
    with Visitor(site.url) as visitor:
        copy = Copy(visitor).catch_up()
        assert copy.game.keys() == {one["game"] for one in visitor.read("/v1/results")["items"]}
        for game in copy.game.values():
            shown = {"voided": False, "origin": None, "tournament": None}
            shown |= visitor.read(f"/v1/games/{game['id']}")
            same = ("voided", "rated", "origin", "tournament")
            assert [game[field] for field in same] == [shown[field] for field in same]
    assert copy.tournament[cast["tournaments"]["won"]]["name"] == "Пролетна купа"
    assert copy.player[cast["players"]["erased"]]["state"] == "erased"
