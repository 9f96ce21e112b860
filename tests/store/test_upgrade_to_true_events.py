"""What the upgrade makes of duels and tournaments that a release's own services wrote."""

import asyncio

import pytest

from fivefold.client import Client
from fivefold.migrations import origins
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import StoreSettings, open_store
from tests.fixtures import stores
from tests.invitations.test_links import invite, path
from tests.support import release
from tests.support.players import ok
from tests.support.processes import fivefold_json

WHY = ("--reason", "A test")


@pytest.mark.slow
def test_a_duel_from_a_format_1_link_is_an_invitations(run, guest):
    old = run("up", "--bots", "off", env=release.variables(1))
    ann, bob = guest(old.url), guest(old.url)
    games = [ok(bob.post(path(invite(ann), "/accept"))), bob.do("accept", ann.challenge(bob))]
    old.stop()
    ann.base_url = run("up", "--bots", "off").url
    found = [ann.read(f"/v1/games/{game['id']}")["origin"] for game in games]
    assert found == ["invitation", "challenge"]


@pytest.mark.slow
def test_clients_upgrade_first_and_a_cancelled_tournament_loses_its_name(run, guest, tmp_path):
    variables, data = release.variables(2), ("--data", tmp_path / "data")
    old = run("up", "--bots", "off", env=variables)
    ann, terms = guest(old.url).register(), {"rules": "general", "format": "swiss"}
    rude, renamed, kept = (
        ok(ann.send_command("/v1/tournaments", name=name, turn_seconds=60, **terms))["id"]
        for name in ("Rude cup", "Ruder cup", "Good cup")
    )
    fivefold_json("tournament", "rename", renamed, "Tidy cup", *WHY, *data, env=variables)
    for tournament in (rude, renamed):
        fivefold_json("tournament", "cancel", tournament, *WHY, *data, env=variables)
    ok(ann.send_command(f"/v1/tournaments/{kept}/cancel"))

    async def names(url):
        async with Client(url) as client:
            return [(await client.tournament(one)).name for one in (rude, renamed, kept)]

    async def listed(url):
        async with Client(url) as client:
            return {one.name async for one in client.tournaments()}

    assert asyncio.run(names(old.url)) == ["Rude cup", "Tidy cup", "Good cup"]
    assert asyncio.run(listed(old.url)) == {"Rude cup", "Tidy cup", "Good cup"}
    old.stop()
    new = run("up", "--bots", "off")
    assert asyncio.run(names(new.url)) == [f"Tournament {rude[1:5]}", "Tidy cup", "Good cup"]
    assert fivefold_json("audit", *data)["ok"]


def test_an_archive_that_is_down_holds_the_upgrade_up_and_loses_no_origin(redis_url):
    stores.load("format-2", redis_url)

    async def without_the_archive():
        settings = StoreSettings(redis_url)
        async with open_store(settings, check_archive=False, allow_older=True) as store:
            return [count async for count in origins.note(store)]

    with pytest.raises(ArchiveDown):
        asyncio.run(without_the_archive())
