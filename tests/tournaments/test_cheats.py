"""A final against a cheat, from the ban to the opponent's profile."""

import asyncio

import pytest

from fivefold.client import Client
from tests.support.players import play_out
from tests.tournaments.test_running import Cup


@pytest.mark.slow
@pytest.mark.parametrize("elena_wins", [True, False])
def test_whoever_met_a_cheat_in_the_final_has_the_cup(new_site, guest, elena_wins):
    site = new_site()
    host, one, other = (guest(site.url).register() for _ in range(3))
    cup = Cup(site, host, [one, other], format="knockout").start()
    while cup.read()["status"] != "finished":
        final = cup.read()["rounds"][-1][-1]["game"]
        play_out(host.read(f"/v1/games/{final}"), one, other)
    first = cup.end()["winner"]["id"]
    elena, cheat = (one, other) if (first == one.id) == elena_wins else (other, one)
    before = host.read(f"/v1/players/{elena.id}")

    site.json("player", "ban", cheat.id)
    assert final in site.json("player", "void-games", cheat.id, "--reason", "A solver")["games"]

    assert cup.end()["winner"]["id"] == elena.id
    after = host.read(f"/v1/players/{elena.id}")
    assert [won["tournament"] for won in after["cups"]] == [cup.id]
    assert after["stats"]["general"] == before["stats"]["general"] | {"losses": 0}
    [rating, *_] = host.read(f"/v1/players/{elena.id}/ratings/general")["items"]
    assert rating["after"] > 1500 if elena_wins else rating["after"] == pytest.approx(1500, abs=1)
    board = host.read("/v1/rankings/general/all-time")["items"]
    assert [row["player"]["id"] for row in board] == [elena.id]

    async def read_final():
        async with Client(site.url) as client:
            return await client.game(final)

    seats = asyncio.run(read_final()).seats
    assert [seat.player for seat in seats if seat.disqualified] == [cheat.id]
    assert site.json("audit")["ok"]
