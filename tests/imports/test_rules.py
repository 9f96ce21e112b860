"""Which totals, dates, files and hashes an import takes. No test here needs a server."""

import io
from functools import cache

import pytest

from fivefold import times
from fivefold.features.imports import totals
from fivefold.features.players import old_passwords
from fivefold.rules import RULES, from_toml
from fivefold.rules._description import ROLLS
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import cells, players, results
from fivefold_ops.importing.dates import Dates
from fivefold_ops.importing.sheet import Sheet

NOW = times.from_text("2026-06-01")
BCRYPT = "$2y$04$" + "a" * 21 + "O" + "a" * 31
SALT_AND_HASH = "$c29tZXNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG"


@pytest.mark.parametrize(
    ("rules", "most"),
    [("general", 334), ("yatzy", 374), ("yacht", 297), ("yahtzee_official", 1575)],
)
def test_a_full_card_has_at_least_its_chance_and_at_most_the_known_best(rules, most):
    possible = totals.possible(RULES[rules])
    assert (min(possible), max(possible)) == (5, most)


def totals_in_every_order(rules):
    @cache
    def to_come(filled, upper):
        card, found = dict(filled), set()
        if len(card) == len(rules.boxes):
            return {0}
        moves = {
            (box, points, rules.earned_extra_bonus(roll, card, points))
            for roll in ROLLS
            for box, points in rules.options(roll, card).items()
        }
        for box, points, extra in moves:
            gain = points + extra + rules.earned_upper_bonus(upper, box, points)
            after = filled | {(box, points if box == rules.five_box else 0)}
            rest = to_come(after, upper + points * (box in rules.upper_boxes))
            found |= {gain + more for more in rest}
        return found

    return to_come(frozenset(), 0)


@pytest.mark.parametrize("base", ["yahtzee", "yahtzee_official"])
def test_the_totals_are_exactly_those_of_every_order_of_play(base):
    without = sorted({*RULES[base].boxes} - {"fives", "sixes", "large_straight", "yahtzee"})
    text = f'id = "small"\nname = "Small"\nbased_on = "{base}"\nwithout = {without}\n'
    rules = from_toml(text + "upper_bonus = { target = 40, points = 35 }", RULES)
    possible = totals.possible(rules)
    assert possible == totals_in_every_order(rules)
    assert max(possible) - 1 not in possible


def read(text, order=None, clock_zone=None, others=()):
    dates = Dates(order, "Europe/Sofia", clock_zone, NOW)
    dates.learn_order([text, *others])
    return times.to_text(dates.read(text))


@pytest.mark.parametrize(
    "text",
    [
        *("2021-03-25 18:30", "2021-03-25T16:30:00Z", "2021-03-25t17:30:00.000+01:00"),
        *("2021/3/25 6:30 pm", "25.03.2021 г. 18:30:00", "3/25/21 6:30:00 PM", "25/03/2021, 18:30"),
        *("25 March 2021 18:30", "Mar 25, 2021 at 6:30 p.m.", "25-Mar-21 16:30 UTC"),
        *("Thu, 25 Mar 2021 11:30:00 -0500", "Thu Mar 25 18:30:00 2021", "2021-03-25 16:30:00+00"),
        *("1616689800", "1616689800000", "44280.7708333333"),
    ],
)
def test_the_usual_spellings_give_one_moment(text):
    assert read(text) == "2021-03-25T16:30:00.000Z"


def test_a_bare_date_keeps_its_day_on_the_site_whatever_the_zone_of_the_times():
    assert read("2021-03-01", clock_zone="Asia/Tokyo") == "2021-02-28T22:00:00.000Z"
    assert read("2021-03-01 09:00", clock_zone="Asia/Tokyo") == "2021-03-01T00:00:00.000Z"


def test_today_is_not_taken_for_the_future_where_the_zone_of_the_times_is_behind():
    with pytest.raises(ValueError, match="6 January 2026 or 1 June 2026"):
        read("01/06/2026", clock_zone="America/New_York")


def test_the_order_decides_unless_a_whole_year_comes_first():
    assert read("21/03/25 12:00", "dmy").startswith("2025-03-21")
    assert read("21/03/25 12:00", "ymd").startswith("2021-03-25")
    assert read("21-Mar-25 12:00", "ymd").startswith("2021-03-25")
    assert read("03/04/2021 12:00", "dmy").startswith("2021-04-03")
    assert read("03/04/2021 12:00", "mdy").startswith("2021-03-04")
    assert read("2021-03-04 12:00", "dmy").startswith("2021-03-04")
    assert read("04/04/2021 12:00").startswith("2021-04-04")


@pytest.mark.parametrize(
    ("text", "others", "day"),
    [
        ("28/03/25", [], "2025-03-28"),
        ("21/03/28", [], "2021-03-28"),
        ("21/03/25", ["soon", "28/03/25"], "2025-03-21"),
        ("21/03/25", ["21/03/28 18:30"], "2021-03-25"),
        ("03/04/2021", ["03/25/2021", "25/03/2999"], "2021-03-04"),
        ("03/04/2021", ["2021/03/25", "25.03.2021", "25/03/2021"], "2021-04-03"),
    ],
)
def test_the_rest_of_the_file_or_the_future_settles_the_order(text, others, day):
    assert read(f"{text} 12:00", others=others).startswith(day)


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("03/04/2021", ["25/03/2021", "03/25/2021"]),
        ("21-03-25", ["28.03.25"]),
        ("21/03/25", ["2021/03/25"]),
        ("21/03/28", ["28/03/25"]),
    ],
)
def test_dates_that_disagree_or_are_written_otherwise_settle_nothing(text, others):
    with pytest.raises(ValueError, match="--date-order"):
        read(text, others=others)


@pytest.mark.parametrize(
    ("text", "order", "reason"),
    [
        ("03/04/2021", None, "4 March 2021 or 3 April 2021; give --date-order"),
        ("21/03/25", None, "25 March 2021 or 21 March 2025; give --date-order dmy or ymd"),
        *((text, None, "--date-order") for text in ("21-03-25", "21.03.25")),
        ("28/03/29", None, "in the future"),
        ("12/25/2021", "dmy", "no date with --date-order dmy"),
        ("2026-06-02", None, "in the future"),
        ("1969-12-31", None, "1970"),
        *((text, None, "no date") for text in ("March 2021", "25 March", "2021", "18:30", "soon")),
        *((text, None, "no date") for text in ("2021-02-30", "2021-03-25 25:00", "1 2 2021")),
        *((text, None, "no date") for text in ("25 March 2021 18:30 EST", "202103251830")),
        (f"25 March 2021 {'9' * 30}M", None, "no date"),
    ],
)
def test_a_date_is_never_guessed(text, order, reason):
    with pytest.raises(ValueError, match=reason):
        read(text, order)


def rows_of(content, encoding="utf-8"):
    sheet = Sheet(io.BytesIO(content), "old.csv", encoding, results.COLUMNS)
    rows = list(sheet)
    assert list(sheet) == rows
    return rows


@pytest.mark.parametrize(
    ("text", "encoding", "line"),
    [
        ("player,rules,score,finished\nАна,yatzy,200,2021-03-25\n", "cp1251", 2),
        (
            '\ufeff"PLAYER";Rules ; score;Finished At;;\r\n;;;\r\n Ана ;yatzy;200;2021-03-25;;',
            "utf-8",
            3,
        ),
        (
            "Scores, 2021\r\rscore\tnote\trules\tplayer\tfinished\r200\t\tyatzy\tАна\t2021-03-25",
            "utf-16",
            4,
        ),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, line):
    expected = {"player": "Ана", "rules": "yatzy", "score": "200", "finished": "2021-03-25"}
    assert rows_of(text.encode(encoding), encoding) == [(line, expected, "")]


@pytest.mark.parametrize("saved_in", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("given", ["utf-8", "cp1252"])
def test_a_bom_names_the_encoding(saved_in, given):
    text = "\ufeffplayer\trules\tscore\tfinished\r\nАна\tyatzy\t200\t2021-03-25"
    [row] = rows_of(text.encode(saved_in), given)
    assert row.cells["player"] == "Ана"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"player,rules,score,finished\n\n\xc0\xed\xe0,yatzy", "line 3: .* --encoding"),
        (b'player,rules,score,finished\n"Ann,yatzy\nBob,yatzy\n', "line 2: .* quotation marks"),
        (b"player,rules,points,finished\n", "no header row with `score`"),
        (b"player,rules,score,Score,finished\n", "two columns are `score`"),
        (b"player,rules,score,finished\n\nScore,rules,Player,finished\n", "line 3: .* header"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, reason):
    with pytest.raises(CannotRun, match=reason):
        rows_of(content)


def test_a_title_that_has_the_word_name_is_not_the_header():
    content = b"Name:;Old Dice\nid;name\n7;Ann\nID;Name\n8;Bob"
    rows = Sheet(io.BytesIO(content), "old.csv", "utf-8", players.COLUMNS)
    assert [(row.cells["id"], row.cells["name"]) for row in rows] == [("7", "Ann"), ("8", "Bob")]


def test_numbers_survive_a_spreadsheet():
    assert {
        cells.whole_number(one) for one in ("1024", "1,024", "1\xa0024", "1024,00", "1.024E+03")
    } == {1024}
    assert [cells.old_id(one) for one in ("007", "7.0", "a07")] == ["7", "7", "a07"]
    for read_cell, text in ((cells.whole_number, "10.5"), (cells.old_id, "1.23E+17")):
        with pytest.raises(ValueError, match=r"no whole number|rounded"):
            read_cell(text)


@pytest.mark.parametrize(
    ("old_hash", "reason"),
    [
        (BCRYPT.replace("$04$", "$31$"), "costs too much"),
        (f"$argon2id$v=19$m=4194304,t=1,p=1{SALT_AND_HASH}", "costs too much"),
        (f"$argon2id$v=19$m=65536,t=99999,p=1{SALT_AND_HASH}", "costs too much"),
        (f"$argon2id$v=19$m=65536,t=1,p=4096{SALT_AND_HASH}", "costs too much"),
        (BCRYPT[:-1], "neither"),
        ("5f4dcc3b5aa765d61d8327deb882cf99", "neither"),
    ],
)
def test_a_hash_that_is_unknown_or_could_stall_a_gateway_is_not_kept(old_hash, reason):
    with pytest.raises(ValueError, match=reason):
        old_passwords.stored_form(old_hash)
