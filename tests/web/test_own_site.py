"""The pages of a site that has a folder of its own."""

import pytest
from playwright.sync_api import expect

from tests.support.site import Site
from tests.support.site_folders import NAME, WHOLE, write
from tests.web.tab import PHONE, WALL

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("own"), WHOLE)
    with Site(tmp_path_factory.mktemp("site"), "--site", str(folder)) as site:
        yield site.url


def test_the_site_and_the_wall_have_the_owners_name_logo_style_and_links(open_tab, url):
    tab = open_tab("/#/register", url=url, **WALL)
    form = tab.page.locator("form")
    expect(form.get_by_role("link")).to_have_text(["Terms of use", "Privacy policy"])
    tab.sees(f"Roll with {NAME}.")
    for address, title in (("/#/register", "Register"), ("/dashboard", "Wall display")):
        page = tab.visit(address).page
        expect(page).to_have_title(f"{title} · {NAME}")
        expect(page.locator(".brand")).to_have_text(NAME)
        expect(page.locator(".brand img")).to_have_attribute("src", "/static/site/logo.svg")
        expect(page.locator("body")).to_have_css("background-color", "rgb(1, 2, 3)")
        expect(tab.link("Contact")).to_have_attribute("href", "mailto:help@example.com")


def test_a_logo_that_is_opened_by_itself_keeps_its_style_and_runs_no_script(open_tab, url):
    tab = open_tab("/static/site/logo.svg", url=url)
    expect(tab.page.locator("rect")).to_have_css("fill", "rgb(0, 128, 128)")
    assert tab.page.locator("svg").get_attribute("id") is None


def test_a_third_language_is_in_a_menu_with_its_plural_forms_and_english_for_the_rest(
    open_tab, url
):
    tab = open_tab(url=url)
    menu = tab.field("Language")
    expect(menu.locator("option")).to_have_text(["English", "Български", "العربية", "Polski"])
    menu.select_option("pl")
    expect(tab.page.locator("h1")).to_have_text(f"Twój rzut w {NAME} <img src=x>")
    tab.page.reload()
    expect(menu).to_have_value("pl")
    counted = """async key => {
        const { t } = await import("/static/js/text/language.js");
        return [1, 2, 5, 22].map(count => t(key, { count }));
    }"""
    assert tab.page.evaluate(counted, "rules.boxes") == ["1 pole", "2 pola", "5 pól", "22 pola"]
    assert tab.page.evaluate(counted, "tally.wins") == ["1 win", "2 wins", "5 wins", "22 wins"]
    tab.visit("/#/rules/general")
    for box in ("Ful", "Chance"):
        expect(tab.page.get_by_role("rowheader", name=box, exact=True)).to_be_visible()


def test_an_owner_rewords_a_box_in_a_shipped_language(open_tab, url):
    tab = open_tab("/#/rules/general", url=url, locale="bg")
    for box in ("Пълна къща", "Шанс"):
        expect(tab.page.get_by_role("rowheader", name=box, exact=True)).to_be_visible()


def test_a_right_to_left_language_turns_the_page_round(open_tab, url):
    tab = open_tab(url=url, locale="ar-EG", **PHONE)
    tab.sees("دورك.")
    logo, menu = tab.page.locator(".brand img"), tab.page.get_by_role("combobox")
    assert logo.bounding_box()["x"] > 180
    assert tab.page.locator("header").bounding_box()["height"] < 110
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360
    menu.select_option("en")
    expect(tab.page.locator("html")).to_have_attribute("dir", "ltr")
