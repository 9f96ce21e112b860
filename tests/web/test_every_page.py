import secrets

import pytest
from playwright.sync_api import expect

from tests.support.players import ok, play_out
from tests.support.tables import solver_for
from tests.web.tab import PHONE

pytestmark = pytest.mark.slow

SPILLS = """[...document.querySelectorAll("main :is(.panel, .felt, .row .what, th, .button)")]
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .filter(box => getComputedStyle(box).overflowX === "visible")
    .map(box => box.outerHTML.slice(0, 200))"""


@pytest.mark.parametrize(
    "device",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "locale": "bg-BG", **PHONE}],
    ids=["light English desktop", "dark Bulgarian phone"],
)
def test_every_page_passes_axe_fits_the_screen_and_stays_on_this_host(
    site, open_tab, guest, device
):
    solver_for("general")
    # The widest names there can be: 32 letters with nowhere to break.
    player, rival = (guest().register(letter * 28 + secrets.token_hex(2)) for letter in "ЩW")
    ended = play_out(player.challenge(rival), player, rival)["id"]
    playing = rival.do("accept", player.challenge(rival, rules="yahtzee", practice=True))
    table = rival.challenge(player, guest(), guest(), rules="yahtzee")["id"]
    player.do("roll", playing)
    player.do("hold", playing, positions=[0])
    invitation = ok(player.post("/v1/invitations", json={"rules": "general"}))["id"]
    terms = {"name": "Ш" * 60, "rules": "general", "format": "swiss", "turn_seconds": 86_400}
    cup = ok(player.post("/v1/tournaments", json=terms))["id"]
    for entrant in (rival, guest(), guest()):
        ok(entrant.post(f"/v1/tournaments/{cup}/join"))
    ok(player.post(f"/v1/tournaments/{cup}/start"))
    site.settle()
    pages = {
        "/dashboard": ".board",
        "/docs": "details",
        "/#/": ".hero ~ section .board",
        f"/#/play?with={rival.id}": ".chip.seated",
        f"/#/join/{invitation}": ".share",
        f"/#/game/{table}": "[data-status=challenged]",
        f"/#/game/{ended}": "[data-status=finished]",
        f"/#/replay/{ended}?at=20": ".replay",
        f"/#/review/{ended}": ".decision",
        "/#/games": ".tag.urgent",
        "/#/boards": ".filters ~ .panel .board",
        f"/#/tournament/{cup}": ".rounds li",
        "/#/organise": "#cup_name",
        "/#/tournaments": ".row",
        "/#/inbox": ".row",
        "/#/rules": ".sheet",
        f"/#/player/{rival.id}": ".chart",
        "/#/account": "#current_password",
        "/#/register": ".narrow .button",
        "/#/sign-in": "#login",
        "/#/reset": ".narrow:not(:has(form))",
        f"/#/game/{playing['id']}": ".option",
    }
    tab = open_tab("/docs", player, **device)
    asked, violations = [], []
    tab.page.on("request", lambda request: asked.append(request.url))
    width = tab.page.viewport_size["width"]

    for address, proof in pages.items():
        expect(tab.visit(address).page.locator(proof).first).to_be_visible()
        violations += tab.violations()
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width, address
        assert tab.page.evaluate(SPILLS) == [], address
    tab.page.locator(".option.zero").first.click()
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    violations += tab.violations()
    visitor = open_tab("/#/register", **device)
    expect(visitor.page.locator("#email")).to_be_visible()
    violations += visitor.violations()

    assert violations == []
    assert {url.split("/")[2] for url in asked} == {player.url.split("/")[2]}


@pytest.mark.parametrize("locale", ["en-GB", "bg-BG"])
def test_the_header_keeps_to_two_lines_on_a_phone(open_tab, guest, locale):
    player = guest()
    guest().challenge(player)
    tab = open_tab("/#/rules", player, locale=locale, **PHONE)
    expect(tab.page.locator("header .badge")).to_have_count(2)
    tab.page.evaluate("document.fonts.ready.then(() => {})")
    assert tab.page.locator("header").bounding_box()["height"] < 110


def test_the_chosen_theme_outlasts_a_reload(open_tab):
    tab = open_tab("/#/rules", color_scheme="light")
    tab.button("Dark theme").click()
    tab.page.reload()
    expect(tab.button("Dark theme")).to_have_attribute("aria-pressed", "true")
    expect(tab.page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_api_reference_lists_every_route(open_tab, visitor):
    paths = visitor.read("/openapi.json")["paths"]
    tab = open_tab("/docs")
    expect(tab.link("asyncapi.json")).to_have_attribute("href", "/asyncapi.json")
    listed = tab.page.locator("summary > code")
    expect(listed).to_have_count(sum(map(len, paths.values())))
    assert set(listed.all_text_contents()) == paths.keys()
