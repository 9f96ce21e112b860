"""Reports on a running site: the routes, and what the declaration gives them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from operator import itemgetter

import pytest
from msgspec.structs import replace

from fivefold.client import Client
from fivefold.engine import streams
from fivefold.features.reports import history
from fivefold.features.reports.events import ReportClosed, Subject
from fivefold.features.reports.history import OPEN, PARTITION, REPORT
from tests.support.operators import Operator
from tests.support.players import Player, ok, refused
from tests.support.processes import fivefold_json
from tests.support.site import Site
from tests.support.waiting import until

WORDS = '<b>Зарове</b> "100%"\n\x00🎲'


def try_to_report(reporter, player, kind="cheating", key=None, **body):
    return reporter.send_command("/v1/reports", key, player=player.id, kind=kind, **body)


def report(*args, **body):
    response = try_to_report(*args, **body)
    assert (response.status_code, [*response.json()]) == (201, ["id"]), response.text
    return response.json()["id"]


def listed(operator, player, status="open"):
    """In pages of two. Asking for one player's must give what the whole list has of them."""

    def read_all(**query):
        found, cursor = [], ""
        while cursor is not None:
            page = operator.read(
                "/v1/admin/reports", status=status, limit=2, cursor=cursor, **query
            )
            found, cursor = found + page["items"], page["next"]
        return found

    found = [one for one in read_all() if one["player"]["id"] == player.id]
    by_id = itemgetter("id")
    assert sorted(read_all(player=player.id), key=by_id) == sorted(found, key=by_id)
    return found


def ask(site, command, key, *args):
    return site.run(site.opened.connection.one(key, command, key, *args))


@pytest.fixture(scope="module")
def moderator(site):
    with closing(Operator(site.url, site.store, "moderator")) as operator:
        yield operator


def test_a_report_is_listed_and_closed_once_on_the_record(guest, moderator):
    ann, bob = guest(), guest()
    game = bob.start()["id"]
    made = report(ann, bob, game=game, text=f" {WORDS}\n")
    [shown] = listed(moderator, bob)
    assert (shown["id"], shown["reporter"]["id"], shown["kind"]) == (made, ann.id, "cheating")
    assert (shown["game"], shown["text"], shown["status"]) == (game, WORDS, "open")

    assert refused(moderator.try_to("close", "reports", made, " ")) == (400, "invalid_request")
    for unknown in ("0" * 24, "nothing"):
        assert refused(moderator.try_to("close", "reports", unknown)) == (404, "not_found")
    closed = moderator.do("close", "reports", made, "Fair dice")
    assert closed == shown | {"status": "closed", "closed_at": closed["closed_at"]}
    assert moderator.do("close", "reports", made, "Again") == closed
    assert (listed(moderator, bob), listed(moderator, bob, "closed")) == ([], [closed])
    [action] = [one for one in moderator.actions() if one["target"] == made]
    told = action["type"], action["operator"], action["reason"]
    assert told == ("close_report", moderator.name, "Fair dice")


def test_both_lists_have_pages(guest, moderator):
    bob = guest()
    made = [report(guest(), bob) for _ in range(5)]
    assert sorted(one["id"] for one in listed(moderator, bob)) == sorted(made)
    for one in made:
        moderator.do("close", "reports", one)
    assert [one["id"] for one in listed(moderator, bob, "closed")] == made[::-1]
    for query in ("status=done", "cursor=7", "status=closed&cursor=x"):
        assert refused(moderator.get(f"/v1/admin/reports?{query}")) == (400, "invalid_request")


def test_repeats_make_one_report_until_it_is_closed(guest, moderator):
    ann, bob = guest(), guest()
    keys = ["a", "a", "b", "c", None, None]
    with ThreadPoolExecutor(6) as tabs:
        [first] = set(tabs.map(lambda key: report(ann, bob, key=key, text="Sixes"), keys))
    assert [one["text"] for one in listed(moderator, bob)] == ["Sixes"]

    moderator.do("close", "reports", first)
    assert {report(ann, bob, key=key, text="Sixes") for key in "abc"} == {first}
    assert listed(moderator, bob) == []
    second = report(ann, bob, key="d")
    assert report(ann, bob) == second != first
    others = {report(ann, bob, "name"), report(ann, bob, game=bob.start()["id"])}
    assert len(others | {first, second}) == 4


def test_a_repeat_adds_its_new_words_within_the_limit(guest, moderator):
    ann, bob = guest(), guest()
    for text in (None, "One", "One, two", "two", "", "Three"):
        report(ann, bob, text=text)
    assert "does not fit" in try_to_report(ann, bob, text="я" * 984).json()["detail"]
    report(ann, bob, text="я" * 983)
    assert [one["text"] for one in listed(moderator, bob)] == ["One, two\n\nThree\n\n" + "я" * 983]


def test_a_wrong_report_is_refused_with_its_reason(guest, visitor, moderator):
    ann, bob = guest(), guest()
    for change, status, reason in (
        ({"player": f" {ann.id.upper()}"}, 400, "`player` is you"),
        ({"player": "0" * 13}, 404, "no such player"),
        ({"player": ""}, 404, "no such player"),
        ({"game": ann.start()["id"]}, 400, "was not in"),
        ({"game": "0" * 20}, 404, "no such game"),
        ({"game": "ффф"}, 404, "no such game"),
        ({"kind": "rude"}, 400, "kind"),
        ({"text": "🎲" * 1001}, 400, "1000"),
    ):
        response = ann.post("/v1/reports", json={"player": bob.id, "kind": "other"} | change)
        assert refused(response)[0] == status, change
        assert reason in response.json()["detail"]
    assert refused(visitor.post("/v1/reports", json={})) == (401, "unauthenticated")
    assert listed(moderator, bob) == listed(moderator, ann) == []


def test_the_limit_counts_new_reports_also_from_new_guests(new_site, guest):
    site = new_site("--rate-limits", "on", "--rates", "reports=2/3600")
    ann, bob, cat = (guest(site.url) for _ in range(3))
    [first] = {report(ann, bob) for _ in range(3)}
    report(ann, cat)
    for reporter in (ann, cat):
        assert refused(try_to_report(reporter, bob, "name")) == (429, "rate_limited")
    assert report(ann, bob) == first


def test_only_its_writer_exports_it_and_the_text_goes_with_them(site, guest, moderator):
    ann, bob, cat = guest(), guest(), guest()
    made, kept = report(ann, bob, text=WORDS), report(cat, bob, text="Mine")
    report(ann, bob, "name", text="Rude")
    moderator.do("close", "reports", made, f"Told by {ann.id}")
    site.settle()
    own = ann.read("/v1/me/export")["reports"]
    assert [(one["player"], one["text"], one["status"]) for one in own] == [
        (bob.id, WORDS, "closed"),
        (bob.id, "Rude", "open"),
    ]
    told = bob.get("/v1/me/export").text + bob.get("/v1/me/inbox").text
    assert [one for one in (ann.id, cat.id, made, kept, "Rude") if one in told] == []

    ok(ann.delete("/v1/me"))
    left = listed(moderator, bob) + listed(moderator, bob, "closed")
    assert len(left) == 3
    assert {one["id"]: one["text"] for one in left if one["text"]} == {kept: "Mine"}


def test_the_python_client_reports(site, guest, moderator):
    ann, bob = guest(), guest()

    async def send():
        async with Client(site.url, token=ann.token) as client:
            return await client.report(bob.id, "name", text=WORDS)

    made = asyncio.run(send())
    assert [(one["id"], one["text"]) for one in listed(moderator, bob)] == [(made, WORDS)]


def test_reports_are_archived_counted_backed_up_and_restored(new_site, guest, tmp_path):
    site = new_site("--archive-after", "0")
    ann, bob = guest(site.url), guest(site.url)
    with closing(Operator(site.url, site.store)) as admin:
        closed = report(ann, bob, key="first", text="Secret words")
        admin.do("close", "reports", closed)
        still_open = report(ann, bob, text=WORDS)
        site.settle()
        assert not ask(site, "EXISTS", PARTITION.stream(closed))
        stored = site.run(site.opened.archive.fetch("SELECT * FROM logs"))
        assert closed in str(stored)
        assert "Secret words" not in str(stored)
        before = listed(admin, bob) + listed(admin, bob, "closed")
        assert [one["text"] for one in before] == [WORDS, "Secret words"]
        assert site.json("status")["reports"]["open"] == 1
        assert "1 open report" in site.command("status").stdout
        until(lambda: "\nfivefold_open_reports 1" in admin.get("/metrics").text, what="the gauge")

        assert site.json("backup", tmp_path / "backup")["reports"] == 2
        restored = fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "data")
        assert restored["reports"] == 2
        with Site(tmp_path) as copy, closing(Player(copy.url, ann.session)) as ann_again:
            admin.base_url = copy.url
            assert listed(admin, bob) + listed(admin, bob, "closed") == before
            assert report(ann_again, bob, key="first") == closed
            assert report(ann_again, bob) == still_open
            assert len(ann_again.read("/v1/me/export")["reports"]) == 2
            audit = copy.json("audit")
            assert (audit["ok"], audit["reports"]) == (True, 2)


def test_the_audit_finds_reports_that_were_tampered_with(new_site, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    changed, hidden, closed = (report(ann, bob, kind) for kind in ("cheating", "name", "other"))
    made = {one: site.run(REPORT.read(site.opened, one)).made for one in (changed, hidden, closed)}
    assert site.json("audit")["ok"]

    def append(key, entry):
        ask(site, "XADD", key, "0-*", "e", streams.encode(entry))

    ask(site, "DEL", PARTITION.stream(changed))
    append(PARTITION.stream(changed), replace(made[changed], reporter="somebody"))
    for one in (hidden, closed):
        ask(site, "ZREM", OPEN, f"{made[one].at:013}:{one}")
    append(PARTITION.stream(closed), ReportClosed(1, b""))
    append(PARTITION.log, history.LogEntry(closed, made[closed], ReportClosed(1, b"")))
    forged, event = "f" * 24, replace(made[changed], subject=Subject(bob.id, "name"))
    append(PARTITION.stream(forged), event)
    append(PARTITION.log, history.LogEntry(forged, event))

    found = json.dumps(site.json("audit", exits=1)["findings"])
    assert f"{changed} the same events in its stream as in the log" in found
    assert f"{hidden} in {OPEN} what the log gives" in found
    assert f"{closed} its closing in the record" in found
    assert f"{forged} an event that the rules allow" in found


def test_a_closing_after_the_backup_is_reapplied(new_site, guest, tmp_path):
    site, copy = new_site(), ("--data", tmp_path / "copy")
    made = report(guest(site.url), guest(site.url))
    site.json("backup", tmp_path / "backup")
    with closing(Operator(site.url, site.store)) as admin:
        admin.do("close", "reports", made)
    (tmp_path / "record").write_text(site.command("actions", "--json").stdout)

    fivefold_json("restore", tmp_path / "backup", *copy)
    [again] = fivefold_json("reapply", tmp_path / "record", *copy)["reapplied"]
    assert (again["type"], again["target"]) == ("close_report", made)
    assert fivefold_json("status", *copy)["reports"]["open"] == 0
