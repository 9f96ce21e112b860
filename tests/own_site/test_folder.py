"""Reading a site's folder, and what is made of it without a server."""

import json
import re

import pytest
from click.testing import CliRunner

from fivefold.api.problems import Refusal
from fivefold.api.rule_sets import public_rules
from fivefold.features.boards.shipped import BOARDS
from fivefold.features.players.account import Account
from fivefold.features.players.names import clean_name
from fivefold.mail.letters import Letters, Waiting
from fivefold.rules import RULES
from fivefold.site.language import shipped
from fivefold_ops.cli.site import check
from fivefold_ops.errors import CannotRun
from fivefold_ops.site import translation
from fivefold_ops.site.folder import branding, read
from tests.support.site_folders import LOGO, NAME, POLISH, SETTINGS, WHOLE, write
from tests.support.tools import ROOT

PL = "languages/pl.json"
MISTAKES = [
    ("site.toml", 'nmae = "x"', "`nmae` is not one of"),
    ("site.toml", "name = 5", "`name` has the wrong type"),
    ("site.toml", 'name = " "', "`name` needs"),
    ("site.toml", "name = Club", "line 1"),
    ("site.toml", 'reserved_names = "Ann"', "`reserved_names` has the wrong type"),
    ("site.toml", 'links.imprint = "https://example.com"', "`links.imprint` is not one of"),
    ("site.toml", 'links.terms = "javascript:alert(1)"', "`links.terms` must be"),
    ("site.toml", 'links.terms = "example.com/terms"', "`links.terms` must be"),
    ("site.toml", 'languages = ["de"]', "`languages` has de"),
    ("site.toml", "languages = []", "`languages` needs"),
    ("site.toml", 'name = "Kości"'.encode("cp1250"), "save the file as UTF-8"),
    ("logo.svg", "<svg>", "not an SVG"),
    ("logo.svg", "<html/>", "must begin with <svg"),
    ("languages/polish.json", {}, "not a language's code"),
    ("languages/cz.json", {}, "not a language's code"),
    (PL, '{"more": "x",\n}', "line 2"),
    (PL, "[]", "one object"),
    (PL, '{"more": "x", "more": "y"}', "`more` is given twice"),
    (PL, {"home.titel": "x"}, "`home.titel` is not a text of the site; is it `home.title`?"),
    (PL, {"more": 5}, "`more` must be a text"),
    (PL, {"more": "\ud800"}, "`more` has a control character"),
    (PL, {"more": {"other": "x"}}, "`more` counts nothing"),
    (PL, {"home.play": "Graj {zasady}"}, "`home.play` has the placeholder {zasady}"),
    (PL, {"mail.reset.text": "Kliknij"}, "`mail.reset.text` lacks the placeholder {link}"),
    (PL, {"rules.boxes": {"one": "pole"}}, "`rules.boxes` needs the form `other`"),
    (PL, {"rules.boxes": {"plural": "{count}"}}, "`rules.boxes` has the form `plural`"),
]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return branding(write(tmp_path_factory.mktemp("own"), WHOLE))


@pytest.mark.parametrize(("name", "content", "words"), MISTAKES)
def test_a_mistake_is_told_with_its_file_and_key(tmp_path, name, content, words):
    with pytest.raises(CannotRun) as refusal:
        branding(write(tmp_path, {name: content}))
    assert str(refusal.value).startswith(f"{tmp_path / name}: ")
    assert words in str(refusal.value)


def test_a_folder_needs_its_settings(tmp_path):
    with pytest.raises(CannotRun, match=r"site\.toml: No such file"):
        branding(tmp_path)


def test_files_as_people_save_them_give_the_same_site(tmp_path, whole):
    files = {name: content for name, content in WHOLE.items() if name != PL} | {
        "site.toml": SETTINGS.replace("name =", "Name =").replace("\n", "\r\n").encode("utf-8-sig"),
        "languages/PL.JSON": json.dumps(POLISH | {"more": ""}, ensure_ascii=False).encode("utf-16"),
        "languages/._pl.json": b"\0\5\x16\7",
    }
    assert branding(write(tmp_path, files)) == whole


def test_a_logo_keeps_the_encoding_that_it_declares(tmp_path):
    logo = f'<?xml version="1.0" encoding="iso-8859-1"?><!-- Café -->{LOGO}'.encode("latin-1")
    assert branding(write(tmp_path, {"logo.svg": logo})).logo == logo


@pytest.mark.parametrize("code", shipped())
def test_a_shipped_language_passes_the_owners_check(code):
    content = (ROOT / f"shared/fivefold/site/languages/{code}.json").read_text()
    language, mistakes = translation.read(code, content)
    assert (mistakes, list(translation.missing(language))) == ([], [])
    assert "Fivefold" not in content


def test_every_shipped_set_box_and_board_has_a_label_to_translate():
    sets = list(map(public_rules, RULES.values()))
    names = [one.name for rules in sets for one in (rules, *rules.card)]
    names += [board.title["en"] for board in BOARDS]
    labels = {"label." + "_".join(re.findall(r"\w+", name.lower())): name for name in names}
    assert labels.items() <= shipped()["en"].texts.items()
    # An owner's rewording is found by the shipped one.
    bulgarian = {box.names["bg"] for rules in sets for box in rules.card}
    assert bulgarian | {board.title["bg"] for board in BOARDS} <= {
        shipped()["bg"].texts[key] for key in labels
    }


def test_the_check_lists_what_is_missing_and_fails_only_for_a_mistake(tmp_path):
    polish = {"more": "Więcej", "rules.boxes": {"one": "pole", "other": "{count} pola"}}

    def checked(texts):
        folder = write(tmp_path, {PL: texts, "languages/en.json": {"more": "More"}})
        done = CliRunner().invoke(check, [str(folder)], standalone_mode=False)
        return done.return_value, done.output.splitlines()

    status, lines = checked(polish)
    assert status == 0
    assert {"pl lacks cancel", "pl lacks rules.boxes (few, many)"} < set(lines)
    assert [line for line in lines if line.startswith(("en lacks", "pl lacks more"))] == []
    status, lines = checked(polish | {"home.play": "Graj", "card.box": "{box}"})
    assert status == 1
    assert re.findall(r"pl\.json: `(.*?)`", "\n".join(lines)) == ["home.play", "card.box"]


def test_the_manuals_example_is_sound(tmp_path):
    page = (ROOT / "docs/operators/your-site.md").read_text()
    settings, polish = re.findall(r"```(?:toml|json)\n(.*?)```", page, re.DOTALL)
    found, mistakes = read(write(tmp_path, {"site.toml": settings, PL: polish}))
    assert (list(found.languages), found.language_of("bg"), mistakes) == (["pl", "en"], "pl", [])


@pytest.mark.parametrize(
    ("wish", "code"),
    [(" PL_pl ", "pl"), ("pt", "pt-BR"), ("pt-pt", "pt-PT"), ("fil", "fil"), ("fi", "en")],
)
def test_a_wish_gets_the_nearest_language(tmp_path, wish, code):
    files = {f"languages/{name}.json": {} for name in ("pl", "pt_br", "pt_pt", "fil")}
    assert branding(write(tmp_path, files)).language_of(wish) == code


@pytest.mark.parametrize(
    ("count", "subject"),
    [(1, "Czeka gra"), (2, "Czekają 2 gry"), (12, "Czeka 12 gier"), (22, "Czekają 22 gry")],
)
def test_mail_has_the_plural_forms_of_its_language_and_english_for_the_rest(whole, count, subject):
    account, games = Account("p", "Ann", 0, reminders="pl"), [Waiting("g", "turn", 0, ("b",))]
    letter = Letters("https://dice.example", whole).reminder(
        account, games * count, {"b": "{site}"}
    )
    assert letter.subject == subject
    assert letter.text.startswith("It is your turn against {site}:\n")


@pytest.mark.parametrize(
    "name", ["dice master", "DiceMaster2", "The Dісе_Master Team", "AGENT 47", NAME]
)
def test_a_reserved_name_is_refused_in_any_guise(whole, name):
    assert clean_name(name) == name
    with pytest.raises(Refusal, match="reserved"):
        clean_name(name, whole.reserved_names)


@pytest.mark.parametrize("name", ["Dice", "Dice Master Fan", "Agent", "Agent 86"])
def test_a_name_that_only_shares_a_word_is_free(whole, name):
    assert clean_name(name, whole.reserved_names) == name
