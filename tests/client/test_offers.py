"""Invitations, and challenges that expire."""

import asyncio
import itertools
from contextlib import aclosing, asynccontextmanager

import pytest

from fivefold import times
from fivefold.client import ChallengeExpired, Client, Invitation, Refusal, UnfairGame
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Forfeit, StartDuel
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.state import Game, evolve
from fivefold.features.invitations.history import PARTITION
from tests.support.players import PASSWORD
from tests.support.redis_server import connect
from tests.support.relay import Relay
from tests.support.waiting import until


@asynccontextmanager
async def joined(url):
    async with Client(url) as client:
        await client.join_as_guest()
        yield client


async def listed(client):
    return [invitation async for invitation in client.my_invitations()]


def test_an_invitation_is_made_listed_and_accepted_or_withdrawn(site):
    async def main():
        async with joined(site.url) as maker, joined(site.url) as taker:
            taken = await maker.invite("yahtzee", turn_seconds=60, expires_in=90, key="мой ключ")
            assert isinstance(taken, Invitation)
            assert times.from_text(taken.expires_at) - times.from_text(taken.created_at) == 90_000
            again = await maker.invite("yahtzee", turn_seconds=60, expires_in=90, key="мой ключ")
            assert again == taken
            withdrawn = await maker.invite("general")
            assert await listed(maker) == [withdrawn, taken]

            duel = await taker.accept_invitation(taken.id)
            assert (duel.status, duel.rules, duel.turn_seconds) == ("playing", "yahtzee", 60)
            assert (await maker.invitation(taken.id)).game == duel.id
            with pytest.raises(Refusal, match="not_challenged"):
                await maker.withdraw_invitation(taken.id)

            await maker.withdraw_invitation(withdrawn.id)
            with pytest.raises(Refusal, match="not_found"):
                await taker.accept_invitation(withdrawn.id)
            assert await listed(maker) == []

    asyncio.run(main())


def test_a_lost_reply_makes_one_invitation(new_site):
    site = new_site()

    def queued():
        return store.xinfo_stream(PARTITION.commands)["entries-added"]

    async def main():
        async with joined(f"http://127.0.0.1:{relay.port}") as client:
            first = await client.invite("yahtzee")
            with site.without("game"):
                before, inviting = queued(), asyncio.create_task(client.invite("general"))
                await asyncio.to_thread(until, lambda: queued() > before)
                relay.cut()
            assert [await inviting, first] == await listed(client)

    with connect(site.redis_url) as store, Relay(site.port) as relay:
        asyncio.run(main())


def test_an_unanswered_challenge_expires(new_site, guest):
    site = new_site()

    async def main():
        async with joined(site.url) as client, asyncio.timeout(30):
            game = await client.challenge("general", [guest(site.url).id], expires_in=60)
            site.advance(seconds=61)
            *_, last = [event async for event in client.watch_game(game.id)]
            assert isinstance(last, ChallengeExpired)
            assert last.at >= game.expires_at

    asyncio.run(main())


def test_the_taker_catches_a_duel_that_was_given_another_seed(new_site):
    site = new_site()

    def forge(duel):
        maker, taker = (seat.player for seat in duel.seats)
        forged = Game(duel.id)
        for command in (StartDuel("general", (taker,), False, None), Forfeit()):
            for event in decide(forged, command, Context(maker, 10**12, bytes(32))):
                evolve(forged, event)
        with connect(site.redis_url) as store:
            store.delete(game_keys.stream(duel.id))
            for event in forged.history:
                store.xadd(game_keys.stream(duel.id), {"e": history.encode(event)}, "0-*")

    async def main():
        async with joined(site.url) as maker, joined(site.url) as taker:
            duel = await taker.accept_invitation((await maker.invite("general")).id)
            forge(duel)
            with pytest.raises(UnfairGame, match="commitment"):
                await taker.game(duel.id)

    asyncio.run(main())


def test_a_player_is_renamed_moves_and_gets_a_rematch(site, guest):
    ann, bob = guest().register(), guest()
    game = bob.do("decline", ann.challenge(bob))

    async def act():
        async with Client(site.url, ann.token) as client, aclosing(client.watch_names()) as names:
            heard = asyncio.ensure_future(anext(one async for one in names if one.id == ann.id))
            # The stream begins some time after it is asked for.
            for number in itertools.count():
                await client.change_name(f"{ann.name} {number}")
                if (await asyncio.wait([heard], timeout=0.2))[0]:
                    break
            assert heard.result().name.startswith(f"{ann.name} ")
            await client.change_email(f"new-{ann.email}", PASSWORD)
            assert (await client.me()).email == f"new-{ann.email}"
            assert await client.rematch(game["id"]) == await client.rematch(game["id"])

    asyncio.run(act())
