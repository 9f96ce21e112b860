"""It can be read."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from fivefold.rules import RULES
from tests.support.players import play_out
from tests.web.tab import PHONE, WALL

pytestmark = pytest.mark.slow

CUT = """names => names.filter(name => [name, name.closest("th")].some(
    box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)).map(name => name.text)"""


def test_no_name_is_cut_and_my_own_column_is_marked(new_site, open_tab, guest):
    url = new_site().url
    ann, bob = (guest(url).register("Wilhelmina Wolkenschwimmerwald" + end) for end in ("-a", "-b"))
    game = play_out(ann.challenge(bob), ann, bob)
    portrait = {"viewport": {"width": 1080, "height": 1920}}
    for address, screen in [
        *(("/dashboard", screen) for screen in (WALL, portrait, PHONE)),
        *(("/", screen) for screen in (WALL, PHONE)),
        (f"/#/game/{game['id']}", PHONE),
    ]:
        page = open_tab(address, bob, **screen).page
        names = page.locator("th a")
        expect(names.nth(1)).to_contain_text("Wilhelmina")
        assert names.evaluate_all(CUT) == [], (address, screen)
    expect(page.locator("thead th", has=page.locator(".you"))).to_contain_text(bob.name)


def test_the_rules_begin_with_a_turn_and_every_example_scores_as_shown(open_tab):
    tab = open_tab("/docs")
    for name, rules in RULES.items():
        rows = tab.visit("/docs").visit(f"/rules/{name}").page.locator("[data-box]")
        expect(rows).to_have_count(len(rules.boxes))
        expect(tab.page.locator("main h2").first).to_have_text("How a turn goes")
        for row in rows.all():
            dice = tuple(
                map(int, re.findall(r"\d", row.get_by_role("img").get_attribute("aria-label")))
            )
            points = rules.points(dice)[row.get_attribute("data-box")]
            assert row.locator("b").text_content() == f"= {points}"
    tab.visit("/no/such/page").sees("There is nothing at this address.")
    tab.link("To the home page").click()
    tab.sees("Your throw.")


def test_bots_are_found_by_their_bulgarian_names(open_tab):
    tab = open_tab("/#/boards", locale="bg-BG")
    tab.page.locator("#search").fill("МАЙСТ")
    expect(tab.page.locator(".found a")).to_have_text(["Бот майстор"])


def test_the_keys_work_after_a_click_outside_the_table(open_tab, guest):
    player = guest()
    tab = open_tab(f"/#/game/{player.start()['id']}", player)
    tab.sees("3 throws left")
    tab.page.locator("footer span").click()
    tab.page.keyboard.press("r")
    tab.sees("2 throws left")


def test_the_references_first_turn_runs_as_shown(open_tab):
    tab = open_tab("/docs")
    expect(tab.page.locator("#origin")).not_to_be_empty()
    script = "\n".join(tab.page.locator("#first-turn pre").all_text_contents())
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=True)
    assert '"card":{"chance":' in done.stdout.splitlines()[-1]
