import re

import pytest
from playwright.sync_api import expect

from fivefold.api.problems import STATUS


@pytest.fixture
def texts(open_tab):
    page = open_tab("/docs").page
    load = "async name => (await import(`/static/js/text/${name}.js`))[name]"
    return {language: page.evaluate(load, language) for language in ("en", "bg")}


def blanks(entry):
    """The blanks of a text, or of each of its plural forms."""
    if isinstance(entry, dict):
        return {form: blanks(text) for form, text in entry.items()}
    return set(re.findall(r"\{\w+\}", entry))


def test_both_languages_have_the_same_keys_blanks_and_plural_forms(texts):
    english, bulgarian = ({key: blanks(each[key]) for key in each} for each in texts.values())
    assert english == bulgarian
    untranslated = [key for key, text in texts["bg"].items() if not re.search("[А-я]", str(text))]
    assert untranslated == []


def test_every_error_code_has_a_text(texts):
    needed = {f"error.{code}" for code in STATUS}
    for language in texts.values():
        assert needed - language.keys() == set()


def test_the_language_switches_in_mid_turn_and_is_remembered(open_tab, guest):
    player = guest()
    game = player.do("roll", player.start())
    tab = open_tab(f"/#/game/{game['id']}", player)
    tab.sees("2 throws left")

    tab.button("Български").click()

    tab.sees("остават 2 хвърляния")
    assert tab.faces() == game["turn"]["dice"]
    tab.roll()
    tab.page.reload()
    tab.sees("остава 1 хвърляне")
    tab.sees("Малка кента")
    expect(tab.page.locator("html")).to_have_attribute("lang", "bg")


@pytest.mark.slow
def test_a_bulgarian_browser_gets_rules_and_errors_in_bulgarian(open_tab):
    tab = open_tab("/#/rules/yahtzee_official", locale="bg-BG")
    tab.sees("те са жокер")
    tab.visit("/#/game/nosuchgame").sees("На този адрес няма нищо")


def test_the_console_has_both_languages(open_tab):
    load = "import('/static/js/console/texts.js').then(({en, bg}) => [en, bg])"
    english, bulgarian = open_tab("/docs").page.evaluate(load)
    assert blanks(english) == blanks(bulgarian)
    assert [key for key, text in bulgarian.items() if not re.search("[а-я]", text)] == []
