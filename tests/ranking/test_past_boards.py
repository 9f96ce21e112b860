"""Standings as they stood, and boards among chosen players."""

import asyncio
import random

import pytest

from fivefold import times
from fivefold.client import Client
from fivefold.engine import streams
from fivefold.features.boards import past
from fivefold.features.boards.rows import TOP, read_page
from fivefold.features.games import history
from fivefold.features.games.events import GameFinished
from fivefold.features.moderation import moderation, standings
from fivefold.features.moderation.actions import by_server
from fivefold.features.players.keys import ACTIONS
from tests.archive.conftest import database, postgres  # noqa: F401
from tests.support.games import Dealer
from tests.support.players import Visitor, refused

ACT = by_server("A test")
ZONE = "Europe/Sofia"
# The months part at 22:00 in UTC.
TIMES = [f"2199-01-31T{hour}:{minute}:00Z" for hour in (21, 22) for minute in ("00", 20, 59)]


def count(dealer, games, period, at, left_out):
    """The board from the games' own events."""
    cards = []
    for game in games:
        first, *_, last = dealer.run(history.read_events(dealer.store, game))
        assert isinstance(last, GameFinished)
        is_in_time = last.at <= at and period in ("all-time", times.month_of(last.at, ZONE))
        for player, seat in zip(first.players, last.seats, strict=True):
            is_ranked = first.rules == "general" and seat.full_card and not first.practice
            if is_in_time and is_ranked and left_out.isdisjoint({game, player, (game, player)}):
                cards.append((-seat.total, last.at, game, player))
    best = {card[3]: card for card in sorted(cards, reverse=True)}
    return [(-total, *rest) for total, *rest in sorted(best.values())]


def agrees_with_a_count(dealer, monkeypatch):
    monkeypatch.setattr(past, "_ENTRIES_PER_READ", 3)
    monkeypatch.setattr(past, "_MOST_BEHIND", 6)
    store, chance, warm = dealer.store, random.Random(5), past.PastBoards(dealer.store)
    players = [dealer.player() for _ in range(5)] + [dealer.player("Casual", id="bot-casual")]
    games, left_out, sizes = {}, {"bot-casual"}, set()
    for step in range(60):
        kinds = ["play", "void", "seat", "ban", "move"]
        [kind] = chance.choices(kinds, [7, 2, 2, 1, 1]) if games else ["play"]
        if kind == "play":
            seated = chance.sample(players, chance.randint(1, 2))
            terms = chance.choice([{}] * 5 + [{"practice": True}, {"rules": "yahtzee"}])
            totals = None if terms else [chance.randint(18, 22) for _ in seated]
            if not left_out & {*seated} - {"bot-casual"}:
                game = dealer.play(*seated, totals=totals, at=chance.choice(TIMES), **terms)
                games[game.id] = seated
        elif kind == "move" and store.archive.is_on:
            dealer.archive()
        elif kind == "ban":
            player = chance.choice(players[:2])
            dealer.run(
                (moderation.unban if player in left_out else moderation.ban)(store, ACT, player)
            )
            left_out ^= {player}
        elif kind in ("void", "seat"):
            game = chance.choice(list(games))
            player = chance.choice(games[game]) if kind == "seat" else None
            is_out = (target := (game, player) if player else game) in left_out
            dealer.run(standings.change(store, ACT, "unvoid" if is_out else "void", game, player))
            left_out ^= {target}
            left_out -= {(game, one) for one in players if is_out and not player}
        if step % 4 == 3:
            dealer.project("boards")
            for period in ("2199-01", "2199-02", "all-time"):
                at = times.from_text(chance.choice(TIMES)) - chance.randint(0, 1)
                expected = count(dealer, games, period, at, left_out)
                sizes.add(len(expected))
                for boards in (warm, past.PastBoards(store)):
                    assert dealer.run(boards.page("general", period, at, 100, TOP)).rows == expected
    assert len(sizes) > 3

    rows = dealer.run(read_page(store, "general/all-time", 100)).rows
    positions = [(kind, str(row)) for row in rows for kind in ("after", "before")]
    positions += [("around", one) for one in players] + [("rank", n) for n in range(1, 8)]
    for position in [*positions, ("players", ",".join(players[::2]))]:
        live = dealer.run(read_page(store, "general/all-time", 2, position))
        assert dealer.run(warm.page("general", "all-time", 10**13, 2, position)) == live


def test_a_past_board_equals_a_count_with_no_archive(redis_url, monkeypatch):
    with Dealer(redis_url, 2, ZONE) as dealer:
        agrees_with_a_count(dealer, monkeypatch)


def test_a_past_board_equals_a_count_with_an_archive(redis_url, database, monkeypatch):  # noqa: F811
    with Dealer(redis_url, 2, ZONE, database.url) as dealer:
        agrees_with_a_count(dealer, monkeypatch)


def test_history_is_read_once_for_all_moments(redis_url, tmp_path, monkeypatch):
    monkeypatch.setattr(past, "ARCHIVED", past.ARCHIVED.replace("LIMIT 500", "LIMIT 2"))
    with Dealer(redis_url, archive_url=f"sqlite:{tmp_path}/archive") as dealer:
        for number in range(7):
            dealer.play(dealer.player(), at=TIMES[0])
            if number == 4:
                dealer.archive()
        dealer.project("boards")
        store, boards, read = dealer.store, past.PastBoards(dealer.store), streams.read
        assert dealer.run(boards.page("general", "all-time", 10**13, 1, TOP)).total == 7
        [(*_, plan)] = dealer.run(
            store.archive.fetch(f"EXPLAIN QUERY PLAN {past.ARCHIVED}", "general", 0, "", "", 1)
        )
        assert "PRIMARY KEY (rules=? AND (ended_at,game,player)>" in plan

        async def nothing_new(*args):
            assert not await read(*args)
            return []

        monkeypatch.setattr(streams, "read", nothing_new)
        monkeypatch.setattr(past, "ARCHIVED", "not a statement")
        at = times.from_text(TIMES[0])
        pages = [boards.page("general", "all-time", one, 1, TOP) for one in (at - 1, at)]
        assert [dealer.run(page).total for page in pages] == [0, 7]


def test_a_void_that_a_failover_has_lost_is_forgotten(redis_url):
    with Dealer(redis_url) as dealer:
        game, boards = dealer.play(dealer.player()).id, past.PastBoards(dealer.store)
        dealer.project("boards")
        dealer.run(standings.change(dealer.store, ACT, "void", game))
        assert dealer.run(boards.page("general", "all-time", 10**13, 1, TOP)).total == 0
        dealer.ask("DEL", ACTIONS)
        assert dealer.run(boards.page("general", "all-time", 10**13, 1, TOP)).total == 1


@pytest.fixture
def club(redis_url, new_site):
    with Dealer(redis_url) as dealer:
        players = [dealer.player() for _ in range(4)]
        for day, player in enumerate(players, 1):
            dealer.play(player, totals=[20 + day], at=f"2020-02-0{day}T12:00:00Z")
        dealer.play(*players[:2], totals=[12, 11])
    site = new_site("--redis-url", redis_url)
    site.settle()
    with Visitor(site.url) as visitor:
        yield visitor, players


def test_the_routes_and_the_client_take_a_time_and_players(club):
    visitor, (ann, bob, cem, dan) = club

    def ranks(path, **query):
        return [(row["rank"], row["player"]["id"]) for row in visitor.read(path, **query)["items"]]

    month = "/v1/rankings/general/2020-02"
    for at in ("2020-02-02T12:00:00Z", " 2020-02-02t14:00+02:00 ", "2020-02-03"):
        assert (
            ranks(month, at=at)
            == ranks("/v1/rankings/general/current", at=at)
            == [(1, bob), (2, ann)]
        )
    first = visitor.read(month, at="2020-02-04", limit=2)
    assert (first["at"], first["total"]) == ("2020-02-04T00:00:00.000Z", 3)
    assert ranks(month, at="2020-02-04", cursor=first["next"]) == [(3, ann)]
    for at in ("0001-01-01", "2020-02-01T11:59:59.999Z"):
        assert ranks(month, at=at) == ranks("/v1/rankings/general/current", at=at) == []

    assert ranks(month, players=f" {ann.upper()}, {cem},{cem},nobody,", limit=1) == [
        (2, cem),
        (4, ann),
    ]
    assert ranks(month, players=[ann, dan], at="2020-02-04") == [(3, ann)]
    assert ranks(month, players="") == ranks("/v1/ratings/general", players=ann) == []
    assert ranks("/v1/boards/wins/all-time", players=f"{ann},{bob}") == [(1, ann)]
    assert visitor.read(month, players=cem)["next"] is None
    too_many = ",".join(map(str, range(101)))
    for bad in ({"at": "soon"}, {"players": too_many}, {"players": ann, "around": bob}):
        assert refused(visitor.get(month, params=bad)) == (400, "invalid_request")

    async def read():
        async with Client(visitor.url) as client:
            board = await client.board("general", "2020-02", at="2020-02-04", players=[ann, dan])
            return board.items, (await client.named_board("wins", "all-time", players=[])).items

    [row], none = asyncio.run(read())
    assert (row.rank, row.player.id, none) == (3, ann, [])
