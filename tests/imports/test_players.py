"""`fivefold import players`."""

from concurrent.futures import ThreadPoolExecutor

import bcrypt
import pytest
from argon2 import PasswordHasher, profiles

from fivefold import times
from fivefold.features.players import accounts, keys
from tests.support.players import Player, Visitor, ok, refused
from tests.support.processes import fivefold_json

# Normalising would change the ligature, and bcrypt reads only 72 bytes.
OLD_PASSWORD = "ﬁve" * 20
BCRYPT = bcrypt.hashpw(OLD_PASSWORD.encode()[:72], bcrypt.gensalt(4)).decode()
ARGON2 = PasswordHasher.from_parameters(profiles.CHEAPEST).hash("dice")


def sign_in(site, login, password):
    with Visitor(site.url) as visitor:
        return visitor.post("/v1/sessions", json={"login": login, "password": password})


def account(site, login):
    return site.run(accounts.by_login(site.opened, login))


def counts(report):
    return {
        name: report[name] for name in ("imported", "existing", "erased", "bad") if report[name]
    }


def test_an_old_password_works_at_the_first_sign_in_and_is_then_replaced(site, bring):
    lines = [
        "id,name,email,password_hash,joined",
        f"p1,Old Ann,old.ann@example.com,{BCRYPT.replace('$2b$', '$2y$')},2015-06-01",
        f'p2,Old Bob,NULL,"{ARGON2}",',
        "p3,Old Cid,,5f4dcc3b5aa765d61d8327deb882cf99,0000-00-00 00:00:00",
    ]
    report = bring(site, "players", lines)
    assert counts(report) == {"imported": 3}
    assert [note["line"] for note in report["notes"]] == [4]
    assert account(site, "old.ann@example.com").created_at == 1433116800000
    assert refused(sign_in(site, "Old Cid", "password")) == (401, "unauthenticated")

    for login, password in (("Old Ann", OLD_PASSWORD), ("old bob", "dice")):
        old_hash = account(site, login).password
        assert refused(sign_in(site, login, "wrong")) == (401, "unauthenticated")
        with ThreadPoolExecutor() as pool:
            double_click = [pool.submit(sign_in, site, login, password) for _ in range(2)]
        assert not any(ok(one.result())["player"]["guest"] for one in double_click)
        assert account(site, login).password.startswith("$argon2id$")
        assert account(site, login).password not in old_hash
        ok(sign_in(site, login, password))


@pytest.mark.slow
def test_a_column_under_another_heading_is_not_lost_unasked(site, bring):
    lines = ["id,name,Mail,password_hash,joined", "h1,Old Hal,hal@example.com,,"]
    error = bring(site, "players", lines, "--skip-bad", exits=2)["error"]
    assert "unknown column 'Mail', and no `email`" in error
    assert not account(site, "Old Hal")
    assert bring(site, "players", lines, "--skip-columns")["ignored_columns"] == ["Mail"]
    assert not account(site, "Old Hal").email

    whole = ["id,name,email,password_hash,joined,Country", "h2,Old Ida,,,,PL"]
    assert counts(bring(site, "players", whole)) == {"imported": 1}


@pytest.mark.slow
def test_every_fault_is_named_and_nothing_is_written_until_bad_rows_are_skipped(
    new_site, guest, bring, mailbox
):
    site = new_site(*mailbox.flags)
    native = guest(site.url).register("Mira")
    lines = [
        "name,id,email,joined",
        "Ann,1,ann@example.com,",
        "MIRA,2,,",
        "Аnn,3,,",
        "Admin,4,not an address,",
        "Bob,1,,",
        "Cid,5,ANN@example.com,",
        f"Dan,6,{native.email},",
        "Eve,7,,03/04/2021",
        "Fay,8,,,stray",
    ]
    report = bring(site, "players", lines, exits=1)
    expected = [
        (3, "taken by a player who is here"),
        (4, "looks like that of the player on line 2"),
        (5, "staff"),
        (5, "must be one address"),
        (6, "belongs to the player on line 2"),
        (7, "taken by the player on line 2"),
        (8, "taken by a player who is here"),
        (9, "--date-order"),
        (10, "5 cells"),
    ]
    for fault, (line, words) in zip(report["faults"], expected, strict=True):
        assert fault["line"] == line
        assert words in fault["reason"]
    assert counts(bring(site, "players", lines, "--skip-bad", "--dry-run")) == {"bad": 8}
    assert not account(site, "Ann")
    assert not site.json("actions")["items"]

    assert counts(bring(site, "players", lines, "--skip-bad")) == {"imported": 1, "bad": 8}
    assert [one["type"] for one in site.json("actions")["items"]] == ["import_players"]
    site.settle()
    assert all("ann@example.com" not in one["To"] for one in mailbox.letters)
    # The other Mira's results are not this one's.
    results = ["player,rules,score,finished", "Mira,yatzy,200,2021-03-25", "2,yatzy,200,2021-03-25"]
    faults = bring(site, "results", results, exits=1)["faults"]
    assert ["was left out" in one["reason"] for one in faults] == [True, True]


@pytest.mark.slow
def test_a_second_run_finishes_the_first_and_undoes_no_rename_or_erasure(new_site, bring):
    site = new_site()
    rows = [f'00{n},{name},"{ARGON2}"' for n, name in enumerate(("Ann", "Bob", "Cid", "Dan"))]
    lines = ["id,name,password_hash", *rows]
    bring(site, "players", lines[:4])
    # As if it had been killed between an identity and its account.
    site.run(
        site.opened.connection.one(keys.ACCOUNTS, "HDEL", keys.ACCOUNTS, account(site, "Cid").id)
    )
    site.json("player", "rename", "Ann", "Anna", "--reason", "Asked")
    with Player(site.url, ok(sign_in(site, "Bob", "dice"))) as bob:
        ok(bob.delete("/v1/me"))

    saved_again = [line.removeprefix("00") for line in lines]
    assert counts(bring(site, "players", saved_again)) == {
        "imported": 2,
        "existing": 1,
        "erased": 1,
    }
    assert counts(bring(site, "players", ["name", "ann", "bob"])) == {"existing": 1, "erased": 1}
    assert not account(site, "Ann")
    assert not account(site, "Bob")
    [fault] = bring(site, "players", ["id,name", "0,Zoe"], exits=1)["faults"]
    assert "imported before, with another `name`" in fault["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "skipped"),
    [
        (["name", "Twin", "TWIN"], "TWIN"),
        (["name,joined", "twin,never", "Twin,"], "twin"),
        (["id,name", "1,Twin", "2,Twin"], "Twin"),
    ],
)
def test_a_skipped_row_gives_no_results_to_the_row_that_has_its_name(
    new_site, bring, lines, skipped
):
    site = new_site()
    assert counts(bring(site, "players", lines, "--skip-bad")) == {"imported": 1, "bad": 1}
    assert counts(bring(site, "players", lines, "--skip-bad")) == {"existing": 1, "bad": 1}
    own = "1" if skipped == "Twin" else "Twin"
    rows = [f"{player},yatzy,200,2021-03-25" for player in (own, skipped)]
    [fault] = bring(site, "results", ["player,rules,score,finished", *rows], exits=1)["faults"]
    assert fault["line"] == 3
    assert "was left out" in fault["reason"]


@pytest.mark.slow
def test_going_back_to_before_the_import_forgets_no_erasure_or_ban(new_site, tmp_path):
    site, folder, copy = new_site(), tmp_path / "backups", ("--data", tmp_path / "copy")
    players, results = tmp_path / "players.csv", tmp_path / "results.csv"
    players.write_text("id,name\n1,Ann\n2,Bob\n3,Cid")
    results.write_text("player,rules,score,finished\n2,yatzy,9,2021-03-25\nBob,yacht,9,2021-03-25")
    site.json("backup", "--into", folder)
    before = times.to_text(site.opened.clock.now())
    site.json("import", "players", players)
    site.json("player", "erase", "Bob", "--reason", "Asked", "--yes")
    site.json("player", "ban", "Cid", "--reason", "Cheat")
    site.json("backup", "--into", folder)

    fivefold_json("restore", folder, "--at", before, *copy)
    assert counts(fivefold_json("import", "players", players, *copy)) == {
        "imported": 2,
        "erased": 1,
    }
    assert counts(fivefold_json("import", "results", results, *copy)) == {"erased": 2}
    assert [one["type"] for one in fivefold_json("reapply", folder, *copy)["reapplied"]] == ["ban"]
    assert fivefold_json("audit", *copy)["findings"] == []
