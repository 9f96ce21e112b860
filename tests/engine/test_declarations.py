"""The features' declarations are whole, and a new one needs nothing else."""

from fnmatch import fnmatchcase

import msgspec
import pytest
from msgspec import Struct

from fivefold import declared, features, ids, player_data
from fivefold.engine import projections, streams
from fivefold.engine.archiver import Archivable
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Logged, Plain, PlainAggregate
from fivefold.features.declaration import Feature, History, Keys, Open, Queue
from fivefold.features.games import keys as game_keys
from fivefold.features.games.aggregate import derived
from fivefold.features.games.commands import Challenge, Start
from fivefold.features.moderation import moderation
from fivefold.features.moderation.actions import Act
from fivefold.features.players import accounts, scrubbing
from fivefold.features.players.account import Account
from fivefold.status.gauges import gauges
from fivefold.status.reading import read_status
from fivefold.store import keys, reads
from fivefold.store.opening import StoreSettings
from fivefold.store.replies import fields_in
from fivefold_ops.audit.run import Audit, Plan
from fivefold_ops.backup import loading, remains, saving
from tests.fixtures import scenes
from tests.support.games import Dealer
from tests.support.players import ok, play_out

ACT = Act("Mira", "api", "A test")


def undeclared(store, names):
    patterns = [*keys.PATTERNS, *projections.PATTERNS]
    patterns += [key for partition in declared.histories(store) for key in partition.keys]
    patterns += [key for feature in features.declared() for kind in feature.keys for key in kind]
    for one in declared.projections().values():
        live = projections.Generation(one, "*")
        patterns.append(live.checkpoints)
        patterns += [live.key(family, owner) for family in one.families for owner in ("", "*")]
    return [name for name in names if not any(fnmatchcase(name, one) for one in patterns)]


async def all_keys(store):
    return {name async for names in reads.walk_keys(store, "*") for name in names}


def test_every_key_belongs_to_a_declaration(new_site, guest, redis_url, tmp_path):
    archive = f"sqlite:{tmp_path / 'archive.db'}"
    with Dealer(redis_url, 2, "Europe/Sofia", archive) as dealer:
        scenes.play(dealer)
        names = dealer.run(all_keys(dealer.store))
        # So that nothing is sent to the scene's webhook.
        dealer.ask("SET", "fivefold:{d}:paused", 1)
    site = new_site("--redis-url", redis_url, "--archive-url", archive, "--rate-limits", "on")
    ann, bob = guest(site.url).register(), guest(site.url)
    play_out(bob.do("accept", ann.challenge(bob, turn_seconds=60, auto_claim=True)), ann, bob)
    ann.start()
    ok(ann.send_command("/v1/invitations", rules="general"))
    site.settle()
    names |= site.run(all_keys(site.opened))

    assert undeclared(site.opened, [*names, "fivefold:{i}:stray"]) == ["fivefold:{i}:stray"]
    assert {keys.tag_of(name) for name in names} >= {*"adeiqrt", "p0", "meta", "rate"}


def test_a_games_commit_writes_what_its_plain_function_gives(redis_url):
    with Dealer(redis_url, 1) as dealer:
        ann, bob, home = dealer.player(), dealer.player(), game_keys.PARTITIONS[0]
        games, seen = {}, set()

        def check(game):
            games[game.id] = game
            stored = {}
            for key in (home.schedule, home.solos):
                pairs = fields_in(dealer.ask("ZRANGE", key, 0, -1, "WITHSCORES"))
                stored |= {(key, name.decode()): int(at) for name, at in pairs.items()}
            assert stored == {at: due for one in games.values() for at, due in derived(one).items()}
            seen.update(key for key, _ in stored)

        for number, start in enumerate(
            [
                Start("general", ()),
                Challenge("general", (bob,), expires_in=60),
                Challenge("general", (bob,), turn_seconds=60, auto_claim=True),
            ]
        ):
            game = ids.game_id(ann, start.opponents, str(number), 1)
            check(dealer.send(game, ann, start, str(number)))
            for turns in (1, 1, None):
                check(dealer.finish(game, turns=turns))
        assert seen == {home.schedule, home.solos}


# A feature that nothing else knows of: notes, whose texts stay outside their events.

NOTES = Partition("notes", "z", "note")
TEXTS = NOTES.key("texts")


class Written(Struct, array_like=True, tag=1):
    at: int
    idempotency_hash: bytes
    writer: str


class Torn(Written, tag=2):
    pass


class Write(Struct, array_like=True, tag=1):
    """The second one tears it up."""


class Note(Struct):
    id: str
    history: list[Written | Torn] = []

    @property
    def ended(self):
        return len(self.history) > 1


NOTE = Plain(
    noun="note",
    partition=NOTES,
    commands=Write,
    is_id=str.isalpha,
    decode_event=msgspec.msgpack.Decoder(Written | Torn).decode,
    first_event=Written,
    new=Note,
    evolve=lambda note, event: note.history.append(event),
    decide=lambda _store, note, _command, queued, now: [
        (Torn if note.history else Written)(now, queued.idempotency_hash, queued.player)
    ],
    log_entry=lambda note, version: (note.id, version, note.history[version - 1]),
    logged=lambda entry: Logged(*entry),
    derived=lambda note: {(NOTES.key(f"open:{note.history[0].writer}"), note.id): 1},
)


async def count_open(store, _home):
    names = [name for name in await all_keys(store) if name.startswith(NOTES.key("open:"))]
    return sum([await store.connection.one(name, "ZCARD", name) for name in names])


async def text_of(store, player):
    return (await store.connection.one(TEXTS, "HGET", TEXTS, player)).decode()


FEATURE = Feature(
    "notes",
    History(
        partitions=lambda _: [NOTES],
        entries=Archivable(
            msgspec.msgpack.Decoder(tuple[str, int, Written | Torn]).decode,
            time_of=lambda entry: entry[2].at,
            ends=lambda entry: entry[:2] if entry[1] == 2 else None,
        ),
        queue=Queue(
            aggregate=lambda store, _: PlainAggregate(NOTE, store),
            commands=Write,
            cached=10,
            open=Open("open note", "fivefold_open_notes", "Not torn up.", count_open),
        ),
        plain=NOTE,
    ),
    Keys(source=[TEXTS], derived=[NOTES.key("open:*")]),
    export={"note": text_of},
    erase=lambda connection, player: connection.one(TEXTS, "HDEL", TEXTS, player),
)


@pytest.fixture
def noted(redis_url, tmp_path, monkeypatch):
    """A store in which Ann has an open note and an archived one."""
    everything = (*features.declared(), FEATURE)
    monkeypatch.setattr(features, "declared", lambda: everything)
    with Dealer(redis_url, 1, archive_url=f"sqlite:{tmp_path / 'archive.db'}") as dealer:
        ann = dealer.player("Ann")
        for note in ("torn", "open", "torn"):
            dealer.send_to(PlainAggregate(NOTE, dealer.store), note, ann, Write())
        dealer.ask("HSET", TEXTS, ann, "Hello")
        assert dealer.archive() == 3
        yield dealer, ann


def audit(dealer):
    return dealer.run(Audit(dealer.store, StoreSettings(dealer.url), Plan(jobs=1)).run())


def test_a_new_feature_is_backed_up_restored_audited_counted_and_exported(noted, tmp_path):
    dealer, ann = noted
    with (tmp_path / "backup").open("wb") as file:
        saving_all = saving.save(
            dealer.store, remains.Logs(dealer.store), file, "", lambda *_: None
        )
        assert dealer.run(saving_all).as_json()["notes"] == 2
    dealer.ask("FLUSHALL", "SYNC")
    with loading.checked(str(tmp_path / "backup")) as backup:
        restored = dealer.run(loading.restore(StoreSettings(dealer.url), backup, ACT))
    assert restored.as_json()["notes"] == 2

    with Dealer(dealer.url) as again:
        store, report = again.store, audit(again)
        assert (report.findings, report.as_json()["notes"]) == ([], 2)
        status = again.run(read_status(store))
        assert status.as_json()["notes"].open == 1
        assert {one.name: one.values for one in gauges(store, status)}["fivefold_open_notes"] == {
            "": 1
        }

        async def exported():
            return b"".join([piece async for piece in player_data.export(store, ann)])

        assert msgspec.json.decode(again.run(exported()))["note"] == "Hello"


def test_the_audit_finds_a_new_features_derived_keys_and_streams_changed(noted):
    dealer, ann = noted
    assert audit(dealer).findings == []
    dealer.ask("ZREM", NOTES.key(f"open:{ann}"), "open")
    dealer.ask("ZADD", NOTES.key("open:nobody"), 1, "torn")
    dealer.ask("DEL", NOTES.stream("open"))
    dealer.ask("XADD", NOTES.stream("open"), "0-1", "e", streams.encode(Written(1, b"", "bob")))
    assert sorted(one.found for one in audit(dealer).findings) == ["another", "nothing", "others"]


def test_a_new_features_texts_go_with_an_erasure_and_before_the_scrub(noted):
    dealer, ann = noted
    dealer.run(moderation.erase(dealer.store, ACT, ann))
    assert not dealer.ask("EXISTS", TEXTS)

    # This erasure was cut short just after the account had changed.
    bob = dealer.player("Bob")
    dealer.ask("HSET", TEXTS, bob, "Hello")
    dealer.run(accounts.change(dealer.store, bob, Account.erasure))
    dealer.run(scrubbing.scrub(dealer.store.connection))
    assert not dealer.ask("EXISTS", TEXTS)
