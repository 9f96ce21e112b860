"""Seeded damage to backups and event files. A reader may refuse it, but only with a reason."""

import copy
import gzip
import io
import json
import tracemalloc
import zlib
from collections import Counter
from functools import partial
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from fivefold.features.games.commands import Forfeit
from fivefold.features.players.keys import ACCOUNTS
from fivefold_ops.backup import adding, file_format, loading
from fivefold_ops.backup.folder import Folder
from fivefold_ops.errors import CannotRun
from fivefold_ops.export.verifier import verify
from tests.fixtures.stores import FOLDER, cast
from tests.support.damage import with_another_value, with_other_bytes
from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer, connect

KEPT = FOLDER / "format-2"


def is_whole(content, events):
    """Some damage changes nothing, such as a value put in its own place, or gzip's date."""
    try:
        text = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        read = [json.loads(line) for line in text.splitlines() if line.strip()]
    except (OSError, EOFError, zlib.error, ValueError, RecursionError):
        return False
    # As text, since Python takes true for 1.
    return json.dumps(read) == json.dumps(events)


def fuzz_event_files(verify, count):
    events = [json.loads(line) for line in (KEPT / "export.jsonl").read_text().splitlines()]
    games, verdicts = sorted({event["game"] for event in events}), Counter()
    for seed in range(count):
        chance = Random(seed)
        game = chance.choice(games)
        whole = [event for event in events if event["game"] == game]
        changed = with_another_value(whole, chance) if seed % 2 else whole
        lines = changed if isinstance(changed, list) else [changed]
        content = "".join(json.dumps(line) + "\n" for line in lines).encode()
        if seed % 4 == 2:
            content = gzip.compress(content, mtime=0)
        if not seed % 2 and seed % 10:
            content = with_other_bytes(content, chance)
        verdict = verify(io.BytesIO(content))
        passes = verdict.ok and verdict.games > 0
        assert passes == is_whole(content, whole), seed
        verdicts[passes] += 1
    assert min(verdicts[True], verdicts[False]) > 0


def test_an_event_file_is_passed_if_and_only_if_it_is_whole(long):
    fuzz_event_files(verify, 40_000 if long else 400)


@pytest.mark.parametrize("ok", [False, True], ids=["refuses everything", "passes everything"])
def test_the_fuzzing_catches_a_verifier_that(ok):
    with pytest.raises(AssertionError):
        fuzz_event_files(lambda file: replace(verify(file), ok=ok), 400)


@pytest.fixture
def forged(tmp_path):
    """Writes a backup with a wrong value under a right checksum, as a faulty program might."""
    with (KEPT / "backup.gz").open("rb") as file:
        records = msgspec.msgpack.decode(msgspec.msgpack.encode(list(file_format.read(file, ""))))

    def write(change):
        changed = change(copy.deepcopy(records))
        with (tmp_path / "forged").open("wb") as file:
            writer = file_format.Writer(file)
            for record in changed if isinstance(changed, list) else []:
                writer.write(record)
            writer.seal()
            writer.close()
        return str(tmp_path / "forged")

    return write


def is_taken(name):
    try:
        with loading.checked(name):
            return True
    except CannotRun:
        return False


def test_a_backup_with_other_bytes_is_refused(long, tmp_path):
    packed = (KEPT / "backup.gz").read_bytes()
    plain = gzip.decompress(packed)
    for seed in range(20_000 if long else 200):
        content = with_other_bytes(packed if seed % 2 else plain, Random(seed))
        (tmp_path / "backup").write_bytes(content)
        if is_taken(str(tmp_path / "backup")):
            assert (gzip.decompress(content) if seed % 2 else content) == plain, seed
    for whole in (packed, plain):
        (tmp_path / "backup").write_bytes(whole)
        assert is_taken(str(tmp_path / "backup"))


def test_a_folder_with_other_bytes_is_refused_or_reads_the_same(long, redis_url, tmp_path):
    def chunks():
        with loading.checked(str(folder.path)) as backup:
            return list(backup.read())

    folder = Folder(tmp_path / "backups")
    folder.prepare()
    with Dealer(redis_url, archive_url=f"sqlite:{tmp_path / 'sql'}") as dealer:
        dealer.start("ann")
        dealer.send(dealer.start("bob"), "bob", Forfeit())
        dealer.run(adding.add(dealer.store, folder, 1, lambda *_: None))
    whole, refused = chunks(), set()
    for seed in range(10_000 if long else 100):
        path = folder.path / Random(seed).choice(folder.files()).file
        content = path.read_bytes()
        path.write_bytes(with_other_bytes(content, Random(seed)))
        try:
            assert chunks() == whole, seed
        except CannotRun as refusal:
            refused.add(path.parent.name)
            said = str(refusal)
        else:
            said = path.name
        assert path.name in said, seed
        path.write_bytes(content)
    assert refused == {"taken", "redis", "history"}


def test_a_forged_backup_is_refused_at_once_or_restored_to_its_end(forged, long, tmp_path):
    def file_of(seed):
        return forged(partial(with_another_value, chance=Random(seed)))

    taken = [seed for seed in range(1000 if long else 200) if is_taken(file_of(seed))]
    failures = {}
    for seed in taken[: 100 if long else 2]:
        with RedisServer(tmp_path / str(seed)) as server:
            store = ("--redis-url", server.url, "--archive-url", f"sqlite:{tmp_path}/{seed}.db")
            done = fivefold("restore", file_of(seed), *store)
            if done.returncode:
                failures[seed] = done.stderr[-300:]
    assert taken
    assert failures == {}


def test_a_damaged_account_is_left_out_and_the_others_are_restored(forged, tmp_path):
    players = []

    def with_a_damaged_account(records):
        stored = next(record[1] for record in records if record[0] == 5)
        players.extend(stored)
        stored[players[0]] = b"\x80"
        return records

    name = forged(with_a_damaged_account)
    with RedisServer(tmp_path / "store") as server:
        done = fivefold("restore", name, "--redis-url", server.url)
        assert set(connect(server.url).hkeys(ACCOUNTS)) == set(players[1:])
    assert done.returncode == 0
    assert players[0].decode() in done.stderr


@pytest.mark.parametrize(
    ("sound", "unsound"),
    [
        ([4, 0, {"somebody": b"1"}], [4, 0, {"somebody": b"\xa0"}]),
        ([2, 0, [b"0-9999", b""]], [2, 0, [b"02-9999", b""]]),
    ],
)
def test_a_record_that_no_store_can_have_held_is_refused(forged, sound, unsound):
    assert is_taken(forged(lambda records: [*records, sound]))
    assert not is_taken(forged(lambda records: [*records, unsound]))


def test_a_log_that_repeats_an_event_is_restored_and_the_audit_finds_it(forged, tmp_path):
    def with_repeats(records):
        logs = [record[-1] for record in records if record[:2] in ([10, "i"], [10, "t"])]
        assert len(logs) == 2
        for entries in logs:
            entries[5] = entries[3]
        return records

    with RedisServer(tmp_path / "store") as server:
        store = ("--redis-url", server.url, "--archive-url", "off")
        fivefold_json("restore", forged(with_repeats), *store)
        findings = fivefold_json("audit", *store, exits=1)["findings"]
    assert {one["check"] for one in findings} == {"invitation", "tournament"}
    assert cast("format-2")["tournaments"]["won"] in str(findings)


def many(item, count):
    return msgspec.Raw(b"\xdd" + count.to_bytes(4) + msgspec.msgpack.encode(item) * count)


BOMBS = {
    "50 million entries": lambda: [[2, 0, many(b"ab", 50_000_000)]],
    "a million games": lambda: [[3, 0, many(["", [], b"", {}], 1_000_000)]],
    "millions of messages": lambda: [[12, "mail", b"", {}, many(b"", 3_000_000), []]],
    "one vast entry": lambda: [[2, 0, [b"0-1", bytes(12_000_000)]]],
    "endless records": lambda: [[5, {}]] * 100_000,
    "deep nesting": lambda: [[5, {}, msgspec.Raw(b"\x91" * 1_000_000 + b"\0")]],
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_backup_that_unpacks_to_a_vast_one_is_refused_in_little_memory(forged, bomb):
    name = forged(lambda records: [records[0], *BOMBS[bomb]()])
    tracemalloc.start()
    try:
        with pytest.raises(CannotRun, match="is damaged"), loading.checked(name):
            pass
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


def test_a_full_outbox_of_long_and_alike_messages_is_no_bomb(forged):
    chance = Random(0)
    messages = [chance.randbytes(16).hex().encode() + b"alike " * 300 for _ in range(20_000)]
    outbox = file_format.Outbox("mail", b"", {}, messages[:10_000], messages[10_000:])
    assert is_taken(forged(lambda records: [records[0], outbox]))
