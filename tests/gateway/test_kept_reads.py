"""What a gateway keeps of boards and ended games never hides a change."""

import asyncio

import pytest

from fivefold.engine import archived
from fivefold.features.boards.rows import TOP
from fivefold.features.games import history
from fivefold_gateway.reads import boards
from fivefold_gateway.reads.encoded_boards import EncodedBoards
from fivefold_gateway.reads.game_lists import GameLists
from fivefold_gateway.reads.recent import Recent
from tests.support.operators import Operator
from tests.support.players import Visitor, ok, play_out, refused


def test_a_cache_drops_what_was_used_longest_ago_and_counts_its_keys():
    cache = Recent(3000, len)
    for key in "aab":
        cache.put(key, b"x" * 1000)
    assert cache.get("a")
    cache.put("c" * 1000, b"x")
    assert [bool(cache.get(key)) for key in ("a", "b", "c" * 1000)] == [True, False, True]
    cache.put("d", b"x" * 3000)
    assert cache.get("d") is None


@pytest.mark.slow
@pytest.mark.parametrize("path", ["rankings/general/all-time", "boards/wins/all-time"])
def test_a_board_follows_every_change_that_another_process_makes(new_site, guest, path):
    site = new_site()
    ann, bob, cy = (guest(site.url).register(name) for name in ("Ann", "Bob", "Cyril"))

    def names():
        return {row["player"]["name"] for row in ann.read(f"/v1/{path}")["items"]}

    def settled():
        site.settle()
        return names()

    def ranked_game(player):
        if "wins" not in path:
            return play_out(player.start(), player)
        loser = guest(site.url)
        game = loser.do("accept", player.challenge(loser, practice=False))
        seated = {one.id: one for one in (player, loser)}
        for _ in seated:
            game = seated[game["turn"]["player"]].play_turn(game)
        return play_out(loser.do("forfeit", game), player)

    assert settled() == set()
    games = [ranked_game(player) for player in (ann, bob, cy)]
    assert settled() == {"Ann", "Bob", "Cyril"}
    with Operator(site.url, site.store) as operator:
        # Names must not wait for the boards.
        with site.without("ranking"):
            ok(ann.put("/v1/me/name", json={"name": "Anna"}))
            assert names() == {"Anna", "Bob", "Cyril"}
            operator.do("ban", "players", bob.id)
            assert "Bob" not in names()
            ok(cy.delete("/v1/me"))
            assert "Cyril" not in names()
        assert settled() == {"Anna"}
        for verb, kind, target, shown in [
            ("void", "games", games[0]["id"], set()),
            ("unvoid", "games", games[0]["id"], {"Anna"}),
            ("void-games", "players", ann.id, set()),
            ("unvoid-games", "players", ann.id, {"Anna"}),
        ]:
            operator.do(verb, kind, target)
            assert names() == shown


@pytest.mark.slow
def test_a_board_is_encoded_once_and_a_failure_or_a_leaver_spoils_no_later_read(
    new_site, monkeypatch
):
    site, reads, read_board = new_site(), [], boards.read_board
    site.settle()

    async def counted(*given):
        reads.append(given)
        if len(reads) == 1:
            raise TimeoutError
        return await read_board(*given)

    async def ask():
        kept = EncodedBoards(site.opened)

        def crowd():
            return [kept.best_cards("", "general", "current", 100, TOP) for _ in range(10)]

        failed = await asyncio.gather(*crowd(), return_exceptions=True)
        assert {type(one) for one in failed} == {TimeoutError}
        leaver, *others = crowd()
        leaver.cancel()
        return {*await asyncio.gather(*others), *await asyncio.gather(*crowd())}

    monkeypatch.setattr(boards, "read_board", counted)
    assert (len(site.run(ask())), len(reads)) == (1, 2)


@pytest.mark.slow
@pytest.mark.parametrize("hours", [0, 2], ids=["in Redis", "archived"])
def test_a_list_shows_each_game_as_its_own_read_does(new_site, guest, monkeypatch, hours):
    site = new_site()
    ann, bob = guest(site.url).register(), guest(site.url).register()
    duel = play_out(ann.challenge(bob, practice=False), ann, bob)
    given_up = bob.do("accept", ann.challenge(bob, practice=False))
    ann.do("forfeit", ann.do("roll", given_up))
    bob.do("decline", ann.challenge(bob))
    solo = play_out(ann.start(), ann)
    private = ann.do("forfeit", ann.start(private=True))
    site.advance(hours=hours)
    assert bool(site.run(archived.fetch(site.opened, [duel["id"]]))) == bool(hours)
    open_game = ann.start()
    site.settle()

    def check():
        own = ann.read("/v1/me/games")["items"]
        assert own == [ann.read(f"/v1/games/{game['id']}") for game in own]
        public = [game for game in own[1:] if game["id"] != private["id"]]
        assert (len(own), bob.read(f"/v1/players/{ann.id}/games")["items"]) == (6, public)
        return {game["id"]: game for game in own}

    before = check()
    assert before[duel["id"]]["rated"]
    with Operator(site.url, site.store) as operator:
        operator.do("void", "games", duel["id"])
        operator.do("void", "games", solo["id"])
        assert [check()[game["id"]].get("voided") for game in (duel, solo)] == [True, True]
        operator.do("unvoid", "games", duel["id"])
        assert check()[duel["id"]] == before[duel["id"]]
    ann.do("roll", open_game)
    assert check()[open_game["id"]]["turn"]["throws"] == 1

    lists = GameLists(site.opened)
    first = site.run(lists.public(ann.id, "", 100))
    with monkeypatch.context() as patch:
        # The other services have nothing left to read.
        site.settle()
        patch.delattr(history, "read_entries")
        patch.delattr(archived, "fetch")
        assert site.run(lists.public(ann.id, "", 100)) == first
    ok(ann.delete("/v1/me"))
    assert bob.read(f"/v1/players/{ann.id}/games")["items"] == []


@pytest.mark.slow
def test_a_site_for_members_gives_a_stranger_no_board_that_it_keeps(new_site):
    site = new_site("--access", "members")
    with Operator(site.url, site.store) as operator, Visitor(site.url) as stranger:
        path = "/v1/rankings/general/all-time?limit=100"
        for known in ({}, {"If-None-Match": operator.get(path).headers["etag"]}):
            assert refused(stranger.get(path, headers=known)) == (401, "unauthenticated")
