"""The release's own client and `verify`, in the games whose events are as they were."""

from tests.support import release
from tests.support.processes import fivefold_json

PROGRAM = """
import asyncio, sys
import fivefold
from fivefold.client import ChallengeDeclined, Client, GameFinished

async def play(game, clients):
    while turn := game.turn:
        client = clients[turn.player]
        options = (await client.roll(game.id)).turn.options
        game = await client.score(game.id, max(options, key=options.get), cross_off=True)
    await client.check(game.id)
    return game.id

async def main(url, source):
    assert fivefold.__file__.startswith(source)
    async with Client(url) as ann, Client(url) as bob:
        clients = {(await one.join_as_guest()).id: one for one in (ann, bob)}
        ann_id, bob_id = clients
        changes = ann.watch_me()
        await anext(changes)
        cursor = (await ann.request("GET", "/v1/results?cursor=latest"))["next"]

        declined = await bob.decline((await ann.challenge("general", [bob_id])).id)
        events = [event async for event in bob.watch_game(declined.id)]
        assert isinstance(events[-1], ChallengeDeclined)
        link = await ann.request("POST", "/v1/invitations", {"rules": "yahtzee"})
        duel = await bob.request("POST", f"/v1/invitations/{link['id']}/accept")
        games = [await play(await ann.game(duel["id"]), clients)]
        terms = {"rules": "general", "opponents": [bob_id], "turn_seconds": 60, "auto_claim": True}
        timed = await bob.accept((await ann.request("POST", "/v1/challenges", terms))["id"])
        await bob.forfeit(timed.id)
        games.append(await play(await ann.start("general"), clients))

        async for change in changes:
            if getattr(change, "game", None) and change.game.id == games[-1]:
                break
        async for result, _ in ann.watch_results(cursor):
            if result.game == games[-1]:
                break
        async for board in ann.watch_board("general", limit=100):
            if (await ann.board("general", around=ann_id)).total:
                break
        assert (await ann.profile(bob_id)).id == bob_id
        assert (await bob.me()).unread
        assert [game async for game in ann.my_games("all")]
        print(ann_id)

asyncio.run(main(*sys.argv[1:]))
"""


def test_the_released_client_plays_and_the_released_verify_passes_its_games(site, tmp_path):
    player = release.python(PROGRAM, site.url, release.source()).strip()
    fivefold_json("export", "--player", player, "--output", tmp_path / "games", *site.store)
    assert fivefold_json("verify", tmp_path / "games", env=release.variables())["games"] == 3
