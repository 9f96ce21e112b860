"""The stored fields of format 2's records, in their order. No value here may be updated."""

import msgspec
import pytest

from fivefold.features.deliveries.webhooks import Webhook
from fivefold.features.pools import events as pools
from fivefold.features.pools.state import Search
from fivefold.features.ratings import entries as ratings
from fivefold.features.tournaments import events as cups
from fivefold.features.tournaments.history import Fixture, LogEntry

START = (5, b"MARK")
POOL, PAIRING = pools.Pool("general", 30), cups.Pairing(("ann", "bob"), "g")
PAIRED = pools.Paired(at=5, players=("ann", "bob"), pool=POOL, game="g")
TERMS = cups.Terms(name="N", rules="r", format="swiss", turn_seconds=30, rounds=3, starts_at=9)
CREATED = cups.TournamentCreated(at=5, idempotency_hash=b"MARK", organiser="ann", terms=TERMS)
STORED_PAIRED = (3, 5, ("ann", "bob"), ("general", 30), "g")
STORED_CREATED = (1, *START, "ann", ("N", "r", "swiss", 30, 3, 9))
RATING = ratings.Rating(rating=1.5, deviation=2.5, volatility=0.5, games=3, played_at=4)
DUEL = ratings.Duel(game="g", at=4, rules="r", players=("ann", "bob"), score=0.5)
GOLDEN = [
    (pools.SearchBegan(5, player="ann", pool=POOL, rating=1.5), (1, 5, "ann", POOL, 1.5)),
    (pools.SearchEnded(5, player="ann", reason="left"), (2, 5, "ann", "left")),
    (PAIRED, STORED_PAIRED),
    (
        Search(player="ann", pool=POOL, rating=1.5, since=4, paired=PAIRED, left=True),
        ("ann", POOL, 1.5, 4, STORED_PAIRED, True),
    ),
    (CREATED, STORED_CREATED),
    (cups.PlayerJoined(*START, player="ann"), (2, *START, "ann")),
    (cups.PlayerLeft(*START, player="ann", barred=True), (3, *START, "ann", True)),
    (cups.TournamentStarted(*START), (4, *START)),
    (
        cups.PlayersSeeded(*START, seeds=("ann",), ratings=(1.5,), rounds=3),
        (5, *START, ("ann",), (1.5,), 3),
    ),
    (
        cups.RoundStarted(*START, round=2, pairings=(PAIRING,)),
        (6, *START, 2, ((("ann", "bob"), "g"),)),
    ),
    (cups.GameDecided(*START, game="g", winner="ann"), (7, *START, "g", "ann")),
    (cups.TieReplayed(*START, pairing=PAIRING), (8, *START, (("ann", "bob"), "g"))),
    (
        cups.TournamentFinished(*START, ending="complete", winner="ann", wins=("g",)),
        (9, *START, "complete", "ann", ("g",)),
    ),
    (cups.TournamentCancelled(*START, ending="expired"), (10, *START, "expired")),
    (
        LogEntry("t", version=1, created=CREATED, status="open", entrants=0, event=CREATED),
        ("t", 1, STORED_CREATED, "open", 0, STORED_CREATED),
    ),
    (Fixture("t", players=("ann",), rules="r", turn_seconds=30), ("t", ("ann",), "r", 30)),
    (
        ratings.Entry(kind="undone", at=5, duel=DUEL, before=(RATING,), after=(), seats=(1,)),
        ("undone", 5, ("g", 4, "r", ("ann", "bob"), 0.5), ((1.5, 2.5, 0.5, 3, 4),), (), (1,)),
    ),
    (
        Webhook(id="w", url="u", events=("TurnBegan",), secret="s", starts={"0": 7}),
        ("w", "u", ("TurnBegan",), "s", {"0": 7}),
    ),
]


@pytest.mark.parametrize(("record", "stored"), GOLDEN)
def test_a_record_is_read_from_the_fields_that_it_was_stored_with(record, stored):
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(stored), type=type(record)) == record


def test_every_type_of_event_is_pinned():
    assert {type(record) for record, _ in GOLDEN} >= {*pools.Event.__args__, *cups.Event.__args__}
