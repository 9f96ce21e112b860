import asyncio
import gzip
import io
import stat

import pytest

from benchmarks.filling import fill
from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.features.games import keys as game_keys
from fivefold.features.games import snapshot, solos, uptime
from fivefold.features.games.commands import (
    Accept,
    Decline,
    Forfeit,
    Hold,
    Reseed,
    Roll,
    Start,
    challenge,
)
from fivefold.features.players import accounts
from fivefold.features.players import keys as player_keys
from fivefold.store.opening import StoreSettings
from fivefold_ops.audit.run import Audit, Plan
from fivefold_ops.backup import file_format, remains, saving
from fivefold_ops.errors import CannotRun
from tests.fixtures import stores
from tests.ops import snapshots
from tests.ops.tampering import events_of
from tests.support.games import Dealer
from tests.support.players import PASSWORD, Player, Visitor, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer, connect

KEPT = stores.FOLDER / "format-1" / "backup.gz"


@pytest.fixture
def other_url(tmp_path):
    with RedisServer(tmp_path / "other") as server:
        yield server.url


def test_after_a_restore_everything_works_and_open_games_have_new_seeds(
    redis_url, operator, tmp_path, new_site
):
    cast = stores.load("format-1", redis_url)
    file, data = tmp_path / "backup", ("--data", tmp_path / "data")
    with Dealer(redis_url) as dealer:
        before, events = snapshots.stored(dealer), events_of(dealer, cast["games"]["paused"])
    # The rows of the past go to the embedded store's archive.
    before = {key: rows for key, rows in before.items() if not key.startswith(("ended", "inbox"))}
    saved = operator("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "--force" in operator("backup", file, exits=2)["error"]

    restored = fivefold_json("restore", file, *data)
    assert (restored["games"], restored["accounts"], restored["reseeded"]) == (8, 6, 2)
    assert restored["events"] == saved["events"]
    site = new_site(*data)
    status = fivefold_json("status", *data)
    assert (status["time_zone"], len(status["partitions"])) == ("Europe/Sofia", 2)
    with Dealer(f"unix://{status['servers'][0]['address']}") as dealer:
        after = snapshots.stored(dealer)
    assert after.pop("ended_evicted")
    assert {key: after[key] for key in before} == before

    def player(name):
        session = {"token": cast["tokens"][name], "player": {"id": cast["players"][name]}}
        return Player(site.url, session)

    with player("ann") as ann, player("guest") as guest, player("banned") as banned:
        game = ann.read(f"/v1/games/{cast['games']['paused']}")
        assert (game["turn"]["dice"], game["turn"]["held"]) == (list(events[-3].dice), [0, 1, 3])
        assert game["commitment"] != events[0].commitment.hex()
        assert ann.do("hold", game, "idle", positions=[1, 3])["version"] == len(events) - 1
        assert ann.do("roll", game, "throw", entropy="C0FFEE")["version"] == len(events) - 2
        assert play_out(game, ann, guest)["status"] == "finished"
        assert refused(banned.get("/v1/me")) == (401, "unauthenticated")
    with Visitor(site.url) as visitor:
        ok(visitor.post("/v1/sessions", json={"login": "ANN@example.com", "password": PASSWORD}))
        assert [one["name"] for one in visitor.read("/v1/players", name="duc")["items"]] == [
            "duci G"
        ]
    assert fivefold_json("audit", *data)["games"] == 8
    assert "needs an empty one" in fivefold_json("restore", file, *data, exits=2)["error"]


@pytest.fixture
def overtaken(dealer, redis_url, monkeypatch):
    """Open games which, right after the last partition's cut, move on in every way."""
    ann, bob = dealer.player(), dealer.player()
    finishing, reseeded = dealer.start(ann), dealer.start(ann)
    accepted, declined = dealer.start(ann, bob), dealer.start(ann, bob)
    take_snapshot = snapshot.take_snapshot

    def play_on():
        with Dealer(redis_url) as others:
            others.finish(finishing)
            others.send(reseeded, ann, Roll())
            others.send(reseeded, "", Reseed())
            others.send(reseeded, ann, Forfeit())
            others.send(accepted, bob, Accept())
            others.send(accepted, ann, Roll())
            others.send(accepted, ann, Hold(()), "idle")
            others.send(accepted, "", Reseed())
            others.send(declined, bob, Decline())
            others.play(others.player())
            others.run(accounts.change(others.store, bob, lambda old: old.erasure()))
            others.project()

    async def cut_and_play_on(store, partition):
        taken = await take_snapshot(store, partition)
        if partition == store.partitions - 1:
            await asyncio.to_thread(play_on)
        return taken

    monkeypatch.setattr(snapshot, "take_snapshot", cut_and_play_on)
    return finishing, reseeded, accepted, declined, bob


def test_games_that_move_on_during_a_backup_are_saved_at_a_whole_command(
    dealer, overtaken, other_url, tmp_path
):
    *games, bob = overtaken
    with (tmp_path / "backup").open("wb") as file:
        logs = remains.Logs(dealer.store)
        dealer.run(saving.save(dealer.store, logs, file, "backup", lambda *_: None))
    assert fivefold_json("restore", tmp_path / "backup", "--redis-url", other_url)["reseeded"] == 4
    assert fivefold_json("audit", "--redis-url", other_url)["games"] == 4
    with Dealer(other_url) as restored:
        assert [len(events_of(restored, game)) - 1 for game in games] == [1 + 14 * 4 - 1, 3, 1, 1]
        assert restored.finish(games[0]).ended
        assert restored.ask("EXISTS", game_keys.no_op_keys(games[2])) == 0
        assert restored.ask("ZRANGE", player_keys.LEAVING, 0, -1) == [bob.encode()]


def test_games_that_move_on_during_an_audit_raise_no_alarm(dealer, overtaken, redis_url):
    report = dealer.run(Audit(dealer.store, StoreSettings(redis_url), Plan()).run())
    assert (report.findings, report.games) == ([], 4)


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_every_cut_and_every_flipped_bit_is_refused():
    packed = KEPT.read_bytes()
    plain = gzip.decompress(packed)
    assert list(file_format.read(io.BytesIO(plain), "")) == list(
        file_format.read(io.BytesIO(packed), "")
    )
    damaged = [content[:size] for content in (packed, plain) for size in range(0, len(content), 37)]
    damaged += [flipped(plain, at) for at in range(0, len(plain), 7)]
    damaged += [packed[:-1], plain[:-1], plain + b"\n", packed * 2, flipped(packed, 3000)]
    for content in damaged:
        with pytest.raises(CannotRun):
            list(file_format.read(io.BytesIO(content), "the file"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (KEPT.read_bytes()[:-100], "cut off"),
        (b'{"type":"GameStarted"}\n', "An export cannot be restored"),
        (b"fivefold-backup 999\n", "newer Fivefold"),
    ],
    ids=["cut off", "an export", "a newer format"],
)
def test_a_bad_file_is_refused_before_anything_is_written(content, cause, tmp_path):
    (tmp_path / "backup").write_bytes(content)
    done = fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "data", exits=2)
    assert cause in done["error"]
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_a_full_store_can_be_backed_up_and_a_restore_that_ran_out_of_room_run_again(
    redis_url, other_url
):
    fill(redis_url, 300, throws=3)
    with connect(redis_url) as source, connect(other_url) as target:
        source.config_set("maxmemory", 1)
        piped = fivefold("backup", "-", "--redis-url", redis_url, text=False).stdout
        target.config_set("maxmemory", target.info()["used_memory"] + 700_000)
        restore = ("restore", "-", "--redis-url", other_url)
        failed = fivefold(*restore, input=piped, text=False)
        assert (failed.returncode, b"memory is full" in failed.stderr) == (2, True)
        assert "has not finished" in fivefold_json("status", *restore[2:], exits=2)["error"]
        target.config_set("maxmemory", 0)
    assert fivefold(*restore, input=piped, text=False).returncode == 0
    assert fivefold_json("audit", "--redis-url", other_url)["games"] == 300


def test_one_lost_game_does_not_stop_a_backup(dealer, operator, tmp_path):
    lost, _ = (dealer.play(dealer.player()).id for _ in range(2))
    dealer.ask("DEL", game_keys.stream(lost))
    saved = operator("backup", tmp_path / "backup", exits=1)
    assert saved["games"] == 1
    assert lost in saved["warnings"][0]


def test_reseeding_changes_the_seeds_of_open_games_and_names_one_that_cannot_be(dealer, operator):
    ann = dealer.player()
    ended, paused, damaged = dealer.play(ann), dealer.start(ann), dealer.start(ann)
    before = dealer.send(paused, ann, Roll())
    dealer.ask("XADD", game_keys.stream(damaged), "0-*", "e", "nonsense")
    assert operator("reseed", exits=1) == {"reseeded": 1, "failed": [damaged]}
    after = dealer.send(paused, ann, Hold((0,)))
    assert after.dice == before.dice
    assert after.commitment != before.commitment
    assert events_of(dealer, ended.id) == ended.history
    with pytest.raises(Refusal, match="internal"):
        dealer.send(damaged, ann, Roll())


def test_a_restore_counts_a_players_open_solo_games(redis_url, tmp_path):
    with Dealer(redis_url) as dealer:
        dealer.play(ann := dealer.player())
        for opponents in ((), (), (dealer.player(),)):
            dealer.start(ann, *opponents)
    fivefold_json("backup", tmp_path / "backup", "--redis-url", redis_url)
    with RedisServer(tmp_path / "new") as server:
        fivefold_json("restore", tmp_path / "backup", "--redis-url", server.url)
        with Dealer(server.url) as restored:
            assert restored.run(solos.count(restored.store, ann)) == 2


@pytest.mark.slow
def test_clocks_run_after_a_restore_into_a_site_that_is_up(redis_url, other_url, tmp_path, run):
    with Dealer(redis_url, partitions=1) as dealer:
        ann, bob = dealer.player(), dealer.player()
        duel = ids.game_id(ann, (bob,), "strict", 1)
        offer = challenge(Start("general", (bob,), False, 3600), None, auto_claim=True)
        dealer.send(duel, ann, offer, "strict")
        dealer.send(duel, bob, Accept())
    fivefold_json("backup", tmp_path / "backup", "--redis-url", redis_url)
    run("up", "--port", "0", "--redis-url", other_url, "--partitions", "1", "--bots", "off")

    fivefold_json("restore", tmp_path / "backup", "--redis-url", other_url)
    with Dealer(other_url) as restored:
        store, home = restored.store, game_keys.PARTITIONS[0]
        known = restored.run(uptime.read(store, home))
        assert restored.run(uptime.may_have_clocks(store, home, known))
