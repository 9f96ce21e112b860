import re

import pytest
from playwright.sync_api import expect

from fivefold.api.problems import STATUS
from fivefold.site.language import shipped

TEXTS = {code: language.texts for code, language in shipped().items()}


def blanks(entry):
    """The blanks of a text, or of each of its plural forms."""
    if isinstance(entry, dict):
        return {form: blanks(text) for form, text in entry.items()}
    return set(re.findall(r"\{\w+\}", entry))


def test_both_languages_have_the_same_keys_blanks_and_plural_forms():
    english, bulgarian = ({key: blanks(each[key]) for key in each} for each in TEXTS.values())
    assert english == bulgarian
    untranslated = [key for key, text in TEXTS["bg"].items() if not re.search("[А-я]", str(text))]
    assert untranslated == []


def test_every_error_code_has_a_text():
    needed = {f"error.{code}" for code in STATUS}
    for language in TEXTS.values():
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
