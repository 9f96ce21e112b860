"""The work for an answer does not grow with the tournament, nor with the number of tournaments."""

import msgspec
import pytest

from fivefold import player_data
from fivefold.api.problems import Refusal
from fivefold.engine import streams
from fivefold.engine.plain import PlainAggregate
from fivefold.features.tournaments import history, use_cases
from fivefold.features.tournaments.commands import Cancel, Create, Join, Leave
from fivefold.features.tournaments.events import Terms
from fivefold.features.tournaments.history import TOURNAMENT
from fivefold_gateway.reads.tournaments import TournamentViews
from tests.support.games import Dealer

ENTRANTS = 60


@pytest.fixture
def dealer(redis_url, tmp_path):
    with Dealer(redis_url, archive_url=f"sqlite:{tmp_path}/archive.db") as opened:
        yield opened


def cup_of(dealer, players, kind="swiss"):
    cup, create = history.id_for(players[0], kind), Create(Terms("Cup", "general", kind, 600))
    for player, command in ((players[0], create), *((one, Join()) for one in players)):
        dealer.send_to(PlainAggregate(TOURNAMENT, dealer.store), cup, player, command)
    return cup


def test_a_page_of_events_decodes_only_its_own(dealer, monkeypatch):
    players, decoded, decode = [dealer.player() for _ in range(20)], [], history.decode_event
    cup = cup_of(dealer, players)
    monkeypatch.setattr(history, "decode_event", lambda raw: decoded.append(raw) or decode(raw))

    def page(after):
        decoded.clear()
        events, has_ended = dealer.run(use_cases.events_after(dealer.store, cup, after))
        assert len(decoded) <= len(events) + 1
        return len(events), has_ended

    assert [page(n) for n in (0, 19, 21, 99)] == [(21, False), (2, False), (0, False), (0, False)]
    dealer.send_to(PlainAggregate(TOURNAMENT, dealer.store), cup, players[0], Cancel())
    assert [page(n) for n in (21, 22, 99)] == [(1, True), (0, True), (0, True)]
    dealer.archive()
    assert [page(n) for n in (21, 22)] == [(1, True), (0, True)]
    assert dealer.run(use_cases.events_after(dealer.store, cup, 99)) == ([], True)
    with pytest.raises(Refusal, match="not_found"):
        dealer.run(use_cases.events_after(dealer.store, history.id_for("", ""), 3))


@pytest.mark.parametrize("kind", ["swiss", "knockout"])
def test_a_join_is_answered_with_the_first_rows_and_ones_own(dealer, kind):
    players = [dealer.player() for _ in range(ENTRANTS)]
    cup, views = cup_of(dealer, players, kind), TournamentViews(dealer.store)
    whole = msgspec.json.decode(dealer.run(views.read(cup)))
    rows = whole["standings"]
    assert len(rows) == ENTRANTS
    for player, own in ((players[-2], [rows[-2]]), (players[3], []), (dealer.player(), [])):
        brief = msgspec.json.decode(dealer.run(views.read_briefly(cup, player)))
        assert brief == whole | {"standings": rows[:50] + own}


def test_an_export_reads_only_the_players_own_events(dealer, monkeypatch):
    store, (ann, *others) = dealer.store, (dealer.player() for _ in range(20))
    cup = cup_of(dealer, [ann, *others])
    dealer.send_to(PlainAggregate(TOURNAMENT, store), cup, ann, Cancel())
    later, read, fetched = cup_of(dealer, [*others, ann]), streams.read, []

    async def counting(store, log, *span):
        entries = await read(store, log, *span)
        fetched.extend(entries if log == history.PARTITION.log else [])
        return entries

    async def exported():
        fetched.clear()
        pieces = [one async for one in player_data.export(store, ann)]
        return [event["type"] for event in msgspec.json.decode(b"".join(pieces))["tournaments"]]

    monkeypatch.setattr(streams, "read", counting)
    own = ["TournamentCreated", "PlayerJoined", "PlayerJoined"]
    assert dealer.run(exported()) == own
    dealer.run(history.player_index(store).handle(0, fetched.copy()))
    dealer.archive()
    dealer.send_to(PlainAggregate(TOURNAMENT, store), later, ann, Leave())
    assert dealer.run(exported()) == [*own, "PlayerLeft"]
    assert len(fetched) == 4
