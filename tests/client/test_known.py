import asyncio
import json
from functools import reduce
from operator import or_
from typing import get_args

import msgspec
import pytest

from fivefold.api.views import MeChange
from fivefold.client import (
    ChallengeAccepted,
    Client,
    Event,
    PlayerForfeited,
    UncheckedGame,
    _client,
)
from fivefold.client._known import Known
from tests.support.processes import fivefold_json


def test_an_unknown_type_is_skipped_but_a_known_one_must_be_whole():
    decode = Known(Event).decode
    event = ChallengeAccepted("g", 2, "2026-01-01T00:00:00.000Z", "ann")
    assert decode(msgspec.json.encode(event).decode()) == event
    assert decode('{"type": "Novel", "version": "any"}') is None
    with pytest.raises(msgspec.ValidationError):
        decode('{"type": "ChallengeAccepted"}')


def test_an_inbox_item_of_an_unknown_kind_leaves_the_others_readable():
    item = {"id": "i", "game": None, "rules": "general", "player": None, "at": "", "read": False}
    inbox = {"items": [item | {"kind": "novel"}], "next": None, "unread": 1}
    change = Known(MeChange).decode(json.dumps({"type": "inbox", "inbox": inbox}))
    assert [one.kind for one in change.inbox.items] == ["novel"]


def test_an_unknown_event_makes_a_check_say_that_it_cannot_tell(site, monkeypatch):
    # The client is one from before this type of event.
    older = [kind for kind in get_args(Event) if kind is not PlayerForfeited]
    monkeypatch.setattr(_client, "_EVENT", Known(reduce(or_, older)))

    async def main():
        async with Client(site.url) as client:
            await client.join_as_guest()
            cursor = (await client.request("GET", "/v1/results?cursor=latest"))["next"]
            game = await client.start("general")
            with pytest.warns(UncheckedGame, match="Cannot tell"):
                assert (await client.forfeit(game.id)).status == "finished"
            with pytest.raises(UncheckedGame, match="version 2"):
                await client.check(game.id)
            async for result, _ in client.watch_results_with_events(cursor):
                if result.game == game.id:
                    break
            assert [event.version for event in result.events] == [1, 3]

    asyncio.run(main())


def test_verify_cannot_tell_either(guest, tmp_path):
    ann = guest()
    games = [ann.do("forfeit", ann.start())["id"] for _ in range(2)]
    text = json.dumps([event for game in games for event in ann.events(game)])
    (tmp_path / "games").write_text(text.replace("PlayerForfeited", "PlayerVanished", 1))
    report = fivefold_json("verify", tmp_path / "games", exits=2)
    assert (report["games"], report["faults"], report["unchecked"]) == (1, 0, games[:1])
