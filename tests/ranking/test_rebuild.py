import asyncio

import pytest
from msgspec.structs import replace

from fivefold import declared
from fivefold.engine import projections
from fivefold.features.boards.rows import BOARDS
from fivefold.features.players import accounts
from fivefold.features.players.accounts import LOG as ACCOUNT_LOG
from fivefold.store.errors import StoreError
from fivefold_ranking import generations
from fivefold_ranking import rebuild as rebuilding
from fivefold_ranking.rebuild import rebuild
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.redis_server import connect


@pytest.fixture
def before(dealer):
    ann, bob, banned = dealer.player(), dealer.player(), dealer.player()
    for month in range(1, 9):
        dealer.play(ann, bob, banned, at=f"2026-0{month}-01")
        dealer.play(ann, rules="yahtzee")
    dealer.play(ann, bob)
    dealer.finish(dealer.start(ann, bob), turns=1)
    dealer.run(accounts.change(dealer.store, banned, lambda old: replace(old, banned=True)))
    dealer.project()
    assert {player for player, _ in dealer.board("general/all-time")} == {ann, bob}
    return snapshots.stored(dealer)


def generations_stored(dealer):
    with connect(dealer.url) as client:
        return {key.split(b":")[3] for key in client.keys(f"{projections.PREFIX}*")}


def midway(monkeypatch, action):
    """Runs `action` once, when a rebuild has taken in its first batch of games."""
    apply, actions = rebuilding.apply, [action]

    async def apply_and_act(store, generation, log, *batch):
        written = await apply(store, generation, log, *batch)
        if log != ACCOUNT_LOG and actions:
            await actions.pop()()
        return written

    monkeypatch.setattr(rebuilding, "apply", apply_and_act)


def test_with_every_projection_deleted_a_rebuild_gives_the_same(dealer, before):
    with connect(dealer.url) as client:
        client.delete(*client.keys("fivefold:{r}:*"))
    assert snapshots.stored(dealer) == {}
    dealer.project()
    assert snapshots.stored(dealer) == before


def test_readers_keep_the_old_boards_and_a_game_finished_meanwhile_counts_once(
    dealer, before, monkeypatch
):
    cid = dealer.player()

    def meanwhile():
        with Dealer(dealer.url) as other:
            assert snapshots.stored(other) == before
            for _ in range(8):
                other.play(cid)

    midway(monkeypatch, lambda: asyncio.to_thread(meanwhile))
    dealer.project()
    assert dealer.stats(cid).games == 8
    assert len(generations_stored(dealer)) == 1


def test_an_interrupted_rebuild_leaves_nothing_behind(dealer, before, monkeypatch):
    live = generations_stored(dealer)

    async def interrupt():
        asyncio.current_task().cancel()

    midway(monkeypatch, interrupt)
    with pytest.raises(asyncio.CancelledError):
        dealer.project()
    assert (generations_stored(dealer), snapshots.stored(dealer)) == (live, before)


def test_what_a_killed_rebuild_left_harms_nothing_and_is_cleared_by_the_next(dealer, before):
    [left] = dealer.run(generations.begin(dealer.store, [BOARDS]))
    dealer.ask("ZADD", left.key("board", "general/all-time"), 0, "half built")
    assert dealer.run(generations.pause_live(dealer.store, [left]))
    assert 0 < dealer.ask("PTTL", BOARDS.pause) <= generations.PAUSE_MS
    assert snapshots.stored(dealer) == before
    dealer.project()
    assert (len(generations_stored(dealer)), snapshots.stored(dealer)) == (1, before)


def test_of_two_rebuilds_at_once_the_later_wins(dealer, before, monkeypatch):
    later = []

    async def another():
        later.append(await rebuild(dealer.store))

    midway(monkeypatch, another)
    with pytest.raises(StoreError, match="Another rebuild"):
        dealer.project()
    assert dealer.live(BOARDS).name == later[0].generation
    assert snapshots.stored(dealer) == before


@pytest.mark.parametrize("name", [name for name in declared.projections() if name != "tournaments"])
def test_one_projection_is_rebuilt_and_the_others_are_left_alone(dealer, before, name):
    generations_before = {
        other: dealer.live(one).name for other, one in declared.projections().items()
    }
    with connect(dealer.url) as client:
        for family in declared.projections()[name].families:
            client.delete(
                "nothing", *client.keys(f"{dealer.live(declared.projections()[name]).key(family)}*")
            )
    assert snapshots.stored(dealer) != before
    rebuilt = dealer.project(name)
    assert (rebuilt.projections, snapshots.stored(dealer)) == ([name], before)
    after = {other: dealer.live(one).name for other, one in declared.projections().items()}
    assert after == generations_before | {name: rebuilt.generation} != generations_before
