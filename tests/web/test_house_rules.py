"""The site knows a rule set from its description alone."""

import pytest
from playwright.sync_api import expect

from tests.support.house_rules import QUICK, add, retire
from tests.support.players import ok, play_out
from tests.web.tab import PHONE, WALL

pytestmark = pytest.mark.slow

NAME = "Quick <b>one</b>"
LONG = "W" * 48
ODD = f"""
id = "odd"
name = "{LONG}"
throws = 5

[boxes]
pairs = {{ name = "{LONG}", alike = [2, 2], five_alike = true, points = "all", plus = 3 }}
ones = {{ name = {{ en = "Any run", bg = "Редица" }}, run = 2 }}
"""
OVERFLOWS = """() =>
    [...document.querySelectorAll("html, main :is(h1, h2, h3, th, .panel, .button)")]
    .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
    .map(box => box.outerHTML.slice(0, 80))"""


def one_box(name):
    return f'id = "{name}"\nname = "{name.title()}"\nthrows = 1\n[boxes]\nchance = {{}}'


def test_a_set_added_under_an_open_tab_is_played_against_a_bot(new_site, open_tab, guest):
    site = new_site("--bots", "on")
    player = guest(site.url)
    tab = open_tab("/", player)
    tab.sees("Play General")
    add(site, QUICK)

    tab.link("Pick an opponent").click()
    tab.sees("3 boxes, 2 throws, a bonus")
    tab.page.get_by_role("radio", name=NAME).check()
    tab.page.locator("form .primary").click()
    expect(tab.page.locator("h1")).to_have_text(NAME)
    tab.roll()
    tab.sees("1 throw left")
    tab.roll()
    tab.sees("Pick a box.")
    expect(tab.page.locator(".roll")).to_have_attribute("aria-disabled", "true")
    tab.rest()
    tab.page.locator("[data-row=any_dice] .option").click()
    for _ in range(2):
        tab.play_turn()

    tab.sees("throws match the seed")
    seats = player.read(f"/v1/games/{tab.game_id()}")["seats"]
    expect(tab.totals()).to_have_text([str(seat["total"]) for seat in seats])
    bonuses = ["+7" if seat["card"]["high"] else "0 / 6" for seat in seats]
    expect(tab.page.locator("[data-row=bonus] td")).to_have_text(bonuses)


def test_every_page_names_a_set_that_is_new_to_it_and_fits_a_phone(new_site, open_tab, guest):
    site = new_site()
    ann, bob = (guest(site.url).register() for _ in range(2))
    tabs = [open_tab("/#/rules", ann, **PHONE) for _ in range(3)]
    for tab in tabs:
        tab.sees("14 boxes, 3 throws")
    add(site, ODD)
    game = ann.challenge(bob, rules="odd")
    game = bob.do("accept", game)
    for _ in range(5):
        game = ann.do("roll", game)
    game = play_out(game, ann, bob)["id"]
    link = ok(bob.send_command("/v1/invitations", rules="odd"))["id"]
    terms = {"name": "Cup", "rules": "odd", "format": "knockout", "turn_seconds": 60}
    ok(bob.send_command("/v1/tournaments", **terms))
    solo = ann.do("roll", ann.start("odd"))["id"]
    site.settle()

    visits = list(zip(tabs, ("games", f"join/{link}", "tournaments"), strict=True))
    pages = ["", "play", "search", "organise", "rules/odd", "champions", f"player/{ann.id}"]
    pages += ["inbox", f"game/{solo}", f"replay/{game}", f"game/{game}"]
    for tab, page in [*visits, *((tabs[0], page) for page in pages)]:
        tab.page.evaluate("document.querySelector('main').replaceChildren()")
        tab.visit(f"/#/{page}").sees(LONG)
        assert tab.page.evaluate(OVERFLOWS) == [], page
    tab.sees("All 8 throws match the seed")

    wall = tabs[1].visit("/dashboard")
    wall.sees(LONG)
    assert wall.page.evaluate("document.documentElement.scrollWidth") == 360

    tab.visit(f"/#/game/{solo}").sees("4 throws left")
    expect(tab.page.locator(".option")).to_have_count(2)
    tab.visit("/#/rules/odd").sees("2 + 2 alike, or 5 alike: the sum of all five + 3")
    expect(tab.page.locator(".sheet")).to_have_count(1)
    tab.button("Български").click()
    expect(tab.page.locator("[data-box=ones]")).to_contain_text("Редица2 поредни: сборът им")


def test_a_retired_set_starts_nothing_and_keeps_its_board(new_site, open_tab, guest):
    site = new_site()
    player = guest(site.url).register()
    for name in "abcdefg":
        add(site, one_box(f"house_{name}"))
    game = play_out(player.start("house_a"), player)
    tab = open_tab("/#/play", player)
    options = tab.page.locator("select#rules option")
    expect(options).to_have_count(12)
    retire(site, "house_a")
    site.settle()

    for page in ("search", "organise", "play"):
        tab.page.evaluate("document.querySelector('main').replaceChildren()")
        tab.visit(f"/#/{page}?rules=house_a")
        expect(options).to_have_count(11)
        expect(tab.page.locator("#rules")).to_have_value("general")
    tab.visit(f"/#/game/{game['id']}").sees("Card complete")
    expect(tab.button("Play again")).to_have_count(0)
    tab.visit("/#/boards?rules=house_a")
    expect(tab.page.locator(".board tbody")).to_contain_text(player.name)
    expect(tab.page.locator("#rules :checked")).to_contain_text("(retired)")


def test_the_home_page_and_the_wall_show_a_set_once_it_has_rows(new_site, open_tab, guest):
    site = new_site()
    player = guest(site.url)
    home, wall = open_tab("/", url=site.url), open_tab("/docs", url=site.url, **WALL)
    wall.page.clock.install()
    titles = wall.visit("/dashboard").page.locator("main h2")
    expect(titles).to_have_text(["General", "Yahtzee"])
    expect(home.page.locator(".panel h3")).to_have_text(["General", "Yahtzee"] * 2)

    for name in ("north", "south"):
        add(site, one_box(name))
        play_out(player.start(name), player)
    site.settle()

    home.page.reload()
    expect(home.page.locator(".panel h3")).to_have_text(
        ["General", "Yahtzee", "North", "South"] * 2
    )
    for turn in (["North", "South"], ["General", "Yahtzee"]):
        for _ in range(100):
            if titles.all_text_contents() == turn:
                break
            wall.page.clock.run_for(1000)
        expect(titles).to_have_text(turn)
