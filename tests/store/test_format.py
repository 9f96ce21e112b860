"""What has been stored or published must never change. No value here may be updated."""

from functools import partial

import msgspec
import pytest

from fivefold import ids
from fivefold.api import events as api
from fivefold.engine.idempotency import idempotency_hash
from fivefold.engine.plain import PlainAggregate
from fivefold.features.games import commands, events, history
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import public_event
from fivefold.features.invitations import events as invitations
from fivefold.features.invitations import history as invitation_history
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.ratings import rater
from fivefold.store import keys
from tests.fixtures import stores
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import PASSWORD, Player, ok, play_out, refused
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer, connect

KEPT = sorted(folder.name for folder in stores.FOLDER.glob("format-*"))

AT, MARK = 1767225600123, b"MARK"
TERMS = ("general", ("ann", "bob"), False, 60, b"\xcc")
OPENING = events.ChallengeSent(AT, MARK, *TERMS)
# The array's length and the tag come first, then these: the time, and the mark.
START = "cf0000019b76daa87b c404 4d41524b"
STORED_TERMS = "a7 67656e6572616c 92 a3616e6e a3626f62 c2 3c c401cc"
PUBLIC_TERMS = (
    '"rules":"general","players":["ann","bob"],"practice":false,"turn_seconds":60,"commitment":"cc"'
)
POOL = events.Terms("pool", rated=True)
STORED_POOL = "82 a66f726967696e a4706f6f6c a57261746564 c3"
GOLDEN = [
    (
        events.PlayersPaired(AT, MARK, *TERMS, True, POOL),
        f"9a0b {START} {STORED_TERMS} c3 {STORED_POOL}",
        f'{PUBLIC_TERMS},"origin":"pool","tournament":null',
    ),
    (
        events.ChallengeSent(AT, MARK, *TERMS, terms=POOL),
        f"9b02 {START} {STORED_TERMS} c0 c2 {STORED_POOL}",
        PUBLIC_TERMS,
    ),
    (events.ChallengeExpired(AT, MARK, b"\x5e"), f"940c {START} c4015e", ""),
    (events.TurnTimedOut(AT, MARK, 1), f"940d {START} 01", '"player":"bob"'),
    (events.PlayerRemoved(AT, MARK, 1), f"940e {START} 01", '"player":"bob"'),
    (events.GameStarted(AT, MARK, *TERMS), f"9801 {START} {STORED_TERMS}", PUBLIC_TERMS),
    (OPENING, f"9802 {START} {STORED_TERMS}", PUBLIC_TERMS),
    (events.ChallengeSent(AT, MARK, *TERMS, 5), f"9a02 {START} {STORED_TERMS} 05 c2", PUBLIC_TERMS),
    (events.ChallengeAccepted(AT, MARK, 1), f"9403 {START} 01", '"player":"bob"'),
    (events.ChallengeDeclined(AT, MARK, 1, b"\x5e"), f"9504 {START} 01 c4015e", '"player":"bob"'),
    (
        events.DiceRolled(AT, MARK, 0, 7, events.pack_entropy("c0de"), (3, 3, 5, 1, 3)),
        f"9705 {START} 00 07 c40300c0de 950303050103",
        '"player":"ann","throw":7,"entropy":"c0de","dice":[3,3,5,1,3]',
    ),
    (
        events.DiceRolled(AT, MARK, 0, 7, events.pack_entropy("ABC"), (3, 3, 5, 1, 3)),
        f"9705 {START} 00 07 c403414243 950303050103",
        '"player":"ann","throw":7,"entropy":"ABC","dice":[3,3,5,1,3]',
    ),
    (
        events.DiceHeld(AT, MARK, 0, (0, 4)),
        f"9506 {START} 00 920004",
        '"player":"ann","positions":[0,4]',
    ),
    (
        events.BoxScored(AT, MARK, 0, "ones", 5, 35, 100),
        f"9807 {START} 00 a46f6e6573 05 23 64",
        '"player":"ann","box":"ones","points":5,"upper_bonus":35,"extra_bonus":100',
    ),
    (
        events.PlayerForfeited(AT, MARK, 0, 1),
        f"9508 {START} 00 01",
        '"player":"ann","claimed_by":"bob"',
    ),
    (
        events.DiceReseeded(AT, MARK, b"\x5e", b"\xcc"),
        f"9509 {START} c4015e c401cc",
        '"seed":"5e","commitment":"cc"',
    ),
    (
        events.GameFinished(
            *(AT, MARK, b"\x5e", b"\xdd"),
            (events.FinalSeat(200, True, "win"), events.FinalSeat(9, False, "loss")),
        ),
        f"960a {START} c4015e c401dd 92 93ccc8c3a377696e 9309c2a46c6f7373",
        '"rules":"general","practice":false,"seed":"5e","digest":"dd","seats":['
        '{"player":"ann","total":200,"full_card":true,"result":"win"},'
        '{"player":"bob","total":9,"full_card":false,"result":"loss"}]',
    ),
]


@pytest.mark.parametrize(("event", "stored", "public"), GOLDEN)
def test_an_event_keeps_its_bytes_and_its_public_form(event, stored, public):
    assert history.encode(event) == bytes.fromhex(stored)
    assert history.decode_event(bytes.fromhex(stored)) == event
    start = (
        f'"type":"{type(event).__name__}","game":"g","version":2,"at":"2026-01-01T00:00:00.123Z"'
    )
    shown = msgspec.json.encode(public_event("g", OPENING, 2, event)).decode()
    assert shown == "{" + f"{start},{public}".rstrip(",") + "}"


def test_every_type_of_event_is_pinned():
    assert {type(event) for event, *_ in GOLDEN} == set(events.Event.__args__)
    assert len(api.Event.__args__) == len(events.Event.__args__)


def test_a_log_entry_and_an_account_keep_their_bytes():
    entry = LogEntry("g", 2, b"K", 5, "r", ("a",), True, events.ChallengeAccepted(AT, MARK, 1))
    assert history.encode(entry) == bytes.fromhex(
        f"98 a167 02 c4014b 05 a172 91a161 c3 9403{START}01"
    )
    challenge = history.encode(msgspec.structs.replace(entry, event=OPENING))
    assert challenge.endswith(bytes.fromhex(f"c3 9802 {START} {STORED_TERMS}"))
    account = Account("p", "N", 5, sessions=(b"S",), banned=True)
    assert msgspec.msgpack.decode(accounts.encode(account)) == {
        "id": "p",
        "name": "N",
        "created_at": 5,
        "sessions": [b"S"],
        "banned": True,
    }


def test_an_invitations_events_keep_their_bytes():
    made = invitations.InvitationMade(AT, MARK, "ann", invitations.Terms("r", False, 60), 5)
    kept = {
        made: f"9601 {START} a3616e6e 94a172c23cc2 05",
        invitations.InvitationTaken(AT, MARK, "bob", "g"): f"9502 {START} a3626f62 a167",
        invitations.InvitationWithdrawn(AT, MARK): f"9303 {START}",
        invitations.InvitationExpired(AT, MARK): f"9304 {START}",
    }
    private = invitations.UnratedInvitationMade(AT, MARK, "ann", made.terms, 5, True, False)
    assert PlainAggregate.encode(private).hex().endswith("a3616e6e94a172c23cc205c3c2")
    assert set(map(type, [*kept, private])) == set(invitations.Event.__args__)
    for event, stored in kept.items():
        assert PlainAggregate.encode(event) == bytes.fromhex(stored)
        entry = invitation_history.decode_log_entry(bytes.fromhex(f"93a169 {kept[made]} {stored}"))
        assert entry.state.history == [made, event]


def test_a_key_still_names_the_same_game_and_leaves_the_same_mark():
    cast = stores.cast("format-1")
    ann, guest, game = cast["players"]["ann"], cast["players"]["guest"], cast["games"]["paused"]
    assert ids.game_id(ann, [guest], "first", 2) == game
    mark = idempotency_hash(ann, game, "idle", commands.Hold((1, 3)))
    assert mark.hex() in (stores.FOLDER / "format-1" / "keys.jsonl").read_text()


@pytest.mark.parametrize("name", KEPT)
def test_a_kept_store_audits_clean_and_gives_the_same_export_and_boards(name, redis_url, tmp_path):
    cast, folder = stores.load(name, redis_url), stores.FOLDER / name
    archive = stores.archive_of(name, tmp_path)
    store = ("--redis-url", redis_url, "--archive-url", archive)
    with Dealer(redis_url, archive_url=archive) as dealer:
        # Opening it has migrated it. The ranking service would now fill what format 1 lacked.
        if name == "format-1":
            dealer.project("playing", "ratings")
            dealer.run(rater.step(dealer.store))
            dealer.project("ratings")
    report = fivefold_json("audit", "--against", folder / "fingerprint.json", *store)
    assert (report["games"], report["projection_lag"]) == (len(cast["games"]), 0)
    fivefold_json("export", "--output", tmp_path / "export", *store)
    assert (tmp_path / "export").read_text() == (folder / "export.jsonl").read_text()
    with Dealer(redis_url, archive_url=archive) as dealer:
        games = (
            dealer.run(history.read_events(dealer.store, game)) for game in cast["games"].values()
        )
        assert len({type(event) for stored in games for event in stored}) >= 10
        before = snapshots.stored(dealer)
        dealer.project()
        assert snapshots.stored(dealer) == before
        if archive != "off":
            # A restore archives all that has ended.
            dealer.archive()
            dealer.project()
            before, archive = snapshots.stored(dealer), f"sqlite:{tmp_path / 'new.sqlite3'}"

    with RedisServer(tmp_path / "other") as other:
        store = ("--redis-url", other.url, "--archive-url", archive)
        fivefold_json("restore", folder / "backup.gz", *store)
        with Dealer(other.url, archive_url=archive) as dealer:
            restored = snapshots.stored(dealer)
            # A backup of format 1 has no ratings, which the rater makes later.
            saved = [key for key in before if name != "format-1" or "ratings/" not in key]
            assert [key for key in saved if restored.get(key) != before[key]] == []


def kept_player(url, cast, name):
    return Player(url, {"token": cast["tokens"][name], "player": {"id": cast["players"][name]}})


@pytest.mark.parametrize("name", KEPT)
def test_play_goes_on_in_a_kept_store(name, redis_url, tmp_path, new_site):
    cast, archive = (
        stores.load(name, redis_url),
        ("--archive-url", stores.archive_of(name, tmp_path)),
    )
    url = new_site("--redis-url", redis_url, *archive, "--delivery", "off").url
    player = partial(kept_player, url, cast)
    with player("ann") as ann, player("guest") as guest, player("erased") as erased:
        assert refused(erased.get("/v1/me"))[0] == 401
        game = ann.read(f"/v1/games/{cast['games']['paused']}")
        assert (game["turn"]["throws"], game["turn"]["held"]) == (1, [0, 1, 3])
        assert ann.do("hold", game, "idle", positions=[1, 3])["version"] == game["version"] - 1
        kept = [game["turn"]["dice"][place] for place in (0, 1, 3)]
        game = ann.do("roll", game)
        assert [game["turn"]["dice"][place] for place in (0, 1, 3)] == kept
        assert play_out(game, ann, guest)["status"] == "finished"
        assert ann.rank(ann.id, "yahtzee_official", "2026-03")["player"]["name"] == "Антония"
    assert fivefold_json("audit", "--redis-url", redis_url, *archive)["ok"]


def test_tournaments_searches_and_studios_go_on_in_a_kept_store(redis_url, tmp_path, new_site):
    cast = stores.load("format-2", redis_url)
    archive = ("--archive-url", stores.archive_of("format-2", tmp_path))
    site = new_site("--redis-url", redis_url, *archive, "--delivery", "off")
    site.settle()
    url = site.url
    cups = {name: f"/v1/tournaments/{cup}" for name, cup in cast["tournaments"].items()}
    with kept_player(url, cast, "bob") as bob:
        won = bob.read(cups["won"])
        assert (won["name"], won["status"]) == ("Пролетна купа", "finished")
        with connect(redis_url) as client:
            assert client.scard(f"fivefold:{{t}}:tournaments-of:{bob.id}")
        assert bob.read(cups["cancelled"])["ending"] == "organiser"
        assert bob.read("/v1/me/search")["game"] == cast["match"]
        game = bob.read(cups["paired"])["rounds"][0][0]["game"]
        ok(bob.get(f"/v1/games/{game}"))
        bob.do("forfeit", {"id": game})
        site.settle()
        assert bob.read(cups["paired"])["ending"] == "complete"

        backend = {"Authorization": f"Bearer {cast['tokens']['backend']}"}
        session = ok(
            bob.post("/v1/admin/sessions", json={"external_id": "user-7"}, headers=backend)
        )
        assert session["player"]["id"] == cast["players"]["outsider"]
    store = ("--redis-url", redis_url, *archive)
    with Operator(url, store) as admin:
        listed = {one["id"]: one["url"] for one in admin.read("/v1/admin/webhooks")["items"]}
        assert listed[cast["webhook"]] == "https://studio.example/hook"
    assert fivefold_json("audit", *store)["ok"]


@pytest.mark.parametrize("source", ["store", "backups"])
def test_what_format_3_added_goes_on(source, redis_url, tmp_path, new_site):
    cast = stores.cast("format-3")
    if source == "store":
        stores.load("format-3", redis_url)
        archive = ("--archive-url", stores.archive_of("format-3", tmp_path))
    else:
        archive = ("--archive-url", f"sqlite:{tmp_path / 'new.sqlite3'}")
        folder = stores.FOLDER / "format-3" / source
        fivefold_json("restore", folder, "--redis-url", redis_url, *archive)
    site = new_site("--redis-url", redis_url, *archive, "--delivery", "off")
    games = {name: f"/v1/games/{game}" for name, game in cast["games"].items()}
    with kept_player(site.url, cast, "bob") as bob:
        assert bob.do("roll", bob.read(games["asleep"]))["turn"]["throws"] == 2
        assert refused(bob.get(games["private"])) == (404, "not_found")
        house = bob.read(games["house"])
        assert (house["rules"], house["seats"][1]["disqualified"]) == ("quick", True)
        [row] = bob.read("/v1/rankings/general/2021-03")["items"]
        assert (row["player"]["name"], row["score"]) == (cast["imported"], 210)
        ok(bob.post("/v1/sessions", json={"login": cast["imported"], "password": PASSWORD}))
    with Operator(site.url, site.store) as admin:
        [report] = admin.read("/v1/admin/reports", status="open")["items"]
        assert (report["id"], report["text"]) == (cast["report"], "Грубо име")
    assert site.json("audit")["ok"]


def test_a_store_of_a_newer_format_is_refused(redis_url):
    with Dealer(redis_url) as dealer:
        dealer.ask("HSET", keys.META, "format", 999)
    assert "Upgrade" in fivefold_json("audit", "--redis-url", redis_url, exits=2)["error"]
