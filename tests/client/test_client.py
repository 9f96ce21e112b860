import asyncio
from contextlib import aclosing

import msgspec
import pytest

from fivefold.client import (
    Client,
    GameFinished,
    MeGame,
    MeSnapshot,
    Refusal,
    UnfairGame,
    UnprovenThrow,
)
from fivefold.dice import commitment
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Forfeit, Roll, Start
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.state import Game, evolve
from fivefold.ids import partition_of
from tests.support.players import Visitor
from tests.support.redis_server import connect, free_port
from tests.support.relay import Relay
from tests.support.tables import solver_for
from tests.support.waiting import until


async def play_turn(client, game):
    game = await client.roll(game.id)
    game = await client.roll(game.id, hold=[0, 2])
    game = await client.hold(game.id, [1])
    game = await client.roll(game.id)
    return await client.score(game.id, next(iter(game.turn.options)), cross_off=True)


async def play_out(client, game):
    while game.turn:
        game = await play_turn(client, game)
    return game


def test_many_games_run_at_once_on_one_client_with_fresh_entropy(site):
    async def main():
        async with Client(site.url) as client:
            me = await client.join_as_guest()
            games = await asyncio.gather(*(client.start("yahtzee") for _ in range(5)))
            games = await asyncio.gather(*(play_out(client, game) for game in games))
            assert {game.status for game in games} == {"finished"}
            events = await client.events(games[0].id)
            entropy = {event.entropy for event in events if hasattr(event, "entropy")}
            assert (len(entropy), {len(one) for one in entropy}) == (39, {32})
            async with aclosing(client.watch_board("yahtzee", limit=100)) as boards:
                async for board in boards:
                    if any(row.player == me for row in board.items):
                        break

    asyncio.run(main())


def test_a_refusal_carries_its_code(site):
    async def main():
        async with Client(f" {site.url}/ ") as client:
            await client.join_as_guest()
            game = await client.start("general")
            with pytest.raises(Refusal, match="roll_first"):
                await client.score(game.id, "chance")
            with pytest.raises(Refusal, match="not_found"):
                await anext(client.watch_game("nothing"))
            token = client.token
            await client.sign_out()
        async with Client(site.url, token) as client:
            with pytest.raises(Refusal, match="unauthenticated"):
                await client.roll(game.id)

    asyncio.run(main())


def test_a_duel_is_followed_through_my_stream(site):
    async def main():
        async with Client(site.url) as ann, Client(site.url) as bob:
            await ann.join_as_guest()
            rival = await bob.join_as_guest()
            async with aclosing(bob.watch_me()) as changes:
                await anext(changes)
                sent = await ann.challenge("general", [rival.id])
                async for change in changes:
                    if isinstance(change, MeGame) and change.game.status == "challenged":
                        await bob.accept(change.game.id, key="once")
                        await ann.forfeit(sent.id, key="once")
                    elif isinstance(change, MeGame) and change.game.status == "finished":
                        break
            return change.game

    assert [seat.result for seat in asyncio.run(main()).seats] == ["loss", "win"]


@pytest.mark.slow
def test_play_and_subscriptions_go_on_through_killed_gateways(run_services, redis_url):
    gateway = run_services(redis_url)["gateway"]

    async def collect(stream):
        return [item async for item in stream]

    async def main():
        async with Client(gateway.url) as client, aclosing(client.watch_results()) as results:
            await client.join_as_guest()
            game = await client.start("general")
            watching = asyncio.create_task(collect(client.watch_game(game.id)))
            result = asyncio.ensure_future(anext(results))
            for _ in range(2):
                game = await play_turn(client, game)
                turn = asyncio.create_task(play_turn(client, game))
                await client.game(game.id)
                gateway.kill()
                gateway.start(wait=False)
                game = await turn
            game = await play_out(client, game)
            assert game.version == 2 + 14 * 6
            assert await watching == await client.events(game.id)
            (finished, _), event = await result, (await watching)[-1]
            assert msgspec.json.encode(finished) == msgspec.json.encode(event)
            assert isinstance((await result)[0], GameFinished)

    asyncio.run(main())


def test_a_lost_reply_is_asked_for_again_and_the_move_happens_once(new_site):
    site = new_site()

    async def main(relay):
        async with Client(f"http://127.0.0.1:{relay.port}") as client:
            await client.join_as_guest()
            game = await client.start("general")
            with site.without("game"):
                before, rolling = queued(game), asyncio.create_task(client.roll(game.id))
                await asyncio.to_thread(until, lambda: queued(game) > before)
                relay.cut()
            return await rolling, await client.roll(game.id)

    def queued(game):
        return store.xinfo_stream(game_keys.PARTITIONS[partition_of(game.id)].commands)[
            "entries-added"
        ]

    with connect(site.redis_url) as store, Relay(site.port) as relay, Visitor(site.url) as visitor:
        first, second = asyncio.run(main(relay))
        assert (first.version, second.version, len(visitor.events(first.id))) == (2, 3, 3)


def test_a_client_carries_on_through_a_restart_of_the_whole_server(new_site):
    up = new_site()

    async def first(stream, wanted):
        async with aclosing(stream):
            return await anext(item async for item in stream if wanted(item))

    async def main():
        async with Client(up.url, patience=200) as client:
            me = await client.join_as_guest()
            game = await play_turn(client, await client.start("yahtzee"))
            boards, changes = client.watch_board("yahtzee"), client.watch_me()
            assert ((await anext(boards)).items, type(await anext(changes))) == ([], MeSnapshot)
            await asyncio.to_thread(up.stop)
            playing = asyncio.create_task(play_out(client, game))
            await asyncio.to_thread(up.start)
            assert type(await first(changes, lambda one: type(one) is MeSnapshot)) is MeSnapshot
            game, board = await playing, await first(boards, lambda board: board.items)
            assert game.version == 2 + 13 * 6
            assert [(row.player, row.score) for row in board.items] == [(me, game.seats[0].total)]

    asyncio.run(main())


@pytest.mark.filterwarnings("error::fivefold.client.UnprovenThrow")
def test_a_throw_from_a_seed_not_committed_to_beforehand_is_warned_of(site):
    url = site.url

    async def main():
        async with Client(url) as client:
            await client.join_as_guest()
            surprised, reread, resumed = [await client.start("general") for _ in range(3)]
            site.json("reseed")
            with pytest.warns(UnprovenThrow, match=surprised.id):
                await client.roll(surprised.id)
            await client.game(reread.id)
            for game in (surprised, reread):
                await client.roll(game.id)
                assert (await client.forfeit(game.id)).status == "finished"
            async with Client(url, client.token) as later:
                await later.roll(resumed.id)

    asyncio.run(main())


def test_the_coach_is_typed(site):
    par = solver_for("general").par

    async def main():
        async with Client(site.url) as client:
            await client.join_as_guest()
            assert [bot.level for bot in await client.bots()] == ["casual", "strong", "perfect"]
            game = await client.start("general", practice=True)
            assert (await client.hint(game.id)).expected == par
            await client.forfeit(game.id)
            assert (await client.analysis(game.id)).seats[0].par == par

    asyncio.run(main())


def test_a_client_gives_up_when_its_patience_ends():
    async def main():
        async with Client(f"127.0.0.1:{free_port()}", "token", patience=0.2) as client:
            with pytest.raises(ConnectionError, match=r"127\.0\.0\.1"):
                await client.start("general")

    asyncio.run(main())


def test_a_server_that_rewrites_a_game_consistently_is_caught(new_site):
    """Each forgery passes a check of its events alone; only the player can tell."""
    site = new_site()
    url, store = site.url, connect(site.redis_url)

    def forge(game, player, seed, entropy):
        seed = seed or store.hget(game_keys.PARTITIONS[int(game[:2], 16)].seeds, game)
        forged = Game(game)
        for command in (Start("general"), Roll(entropy), Forfeit()):
            for event in decide(forged, command, Context(player, 10**12, seed)):
                evolve(forged, event)
        assert forged.commitment == commitment(seed)
        store.delete(game_keys.stream(game))
        for event in forged.history:
            store.xadd(game_keys.stream(game), {"e": history.encode(event)}, "0-*")

    async def main():
        async with Client(url) as client, Client(url) as spectator:
            me = await client.join_as_guest()
            for seed, entropy, check in ((bytes(32), "aa", "commitment"), (None, "bb", "entropy")):
                game = await client.roll((await client.start("general")).id, entropy="aa")
                forge(game.id, me.id, seed, entropy)
                await spectator.check(game.id)
                with pytest.raises(UnfairGame) as unfair:
                    await client.game(game.id)
                assert unfair.value.findings[0].check == check

            [(_, fields)] = store.xrevrange(game_keys.stream(game.id), count=1)
            last = history.decode_event(fields[b"e"])
            store.xdel(game_keys.stream(game.id), "0-4")
            kept = store.xrange(game_keys.stream(game.id))
            store.delete(game_keys.stream(game.id))
            wrong = {"e": history.encode(msgspec.structs.replace(last, digest=bytes(32)))}
            for entry in (*(fields for _, fields in kept), wrong):
                store.xadd(game_keys.stream(game.id), entry, "0-*")
            with pytest.raises(UnfairGame, match="digest"):
                await spectator.check(game.id)

    asyncio.run(main())
