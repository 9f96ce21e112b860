"""The main path in Firefox. Playwright drives only its own build of it, so this uses Selenium."""

import shutil

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.players import ok
from tests.support.tools import tool

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test needs `firefox-esr` or `firefox` on PATH."
    options.binary_location = program
    options.add_argument("-headless")
    # Whatever else it wants goes to a closed port. This computer is never proxied.
    for name, value in {"type": 1, "socks": "127.0.0.1", "socks_port": 9}.items():
        options.set_preference(f"network.proxy.{name}", value)
    options.set_preference("intl.accept_languages", "en")
    with webdriver.Firefox(options, webdriver.FirefoxService(str(tool("geckodriver")))) as driver:
        yield driver


def test_a_visitor_takes_a_link_plays_a_duel_and_checks_its_dice(firefox, site, guest):
    wait = WebDriverWait(firefox, 30, 0.05, [WebDriverException])

    def press(selector):
        ready = f"html:not([data-resting]) body:not(:has([data-busy])) {selector}"
        wait.until(lambda _: firefox.find_element(By.CSS_SELECTOR, ready).click() or True)

    def sees(text):
        wait.until(lambda _: text in firefox.find_element(By.TAG_NAME, "main").text)

    maker = guest().register()
    link = ok(maker.send_command("/v1/invitations", rules="general"))["id"]
    firefox.get(f"{site.url}/#/join/{link}")
    press(".invitation .gold")
    sees(f"{maker.name} to play")
    path = f"/v1/games/{firefox.current_url.rpartition('/')[2]}"
    for turn in range(14):
        sees(f"{maker.name} to play")
        maker.play_turn(maker.read(path))
        press(".roll[aria-disabled=false]")
        if not turn:
            press(".dice button[aria-disabled=false]")
            wait.until(lambda _: maker.read(path)["turn"]["held"] == [0])
            press(".roll[aria-disabled=false]")
        press(".option")
        if firefox.find_elements(By.TAG_NAME, "dialog"):
            press("dialog .primary")

    sees("All 29 throws match the seed")
    totals = [cell.text for cell in firefox.find_elements(By.CSS_SELECTOR, "[data-row=total] td")]
    assert totals == [str(seat["total"]) for seat in maker.read(path)["seats"]]
    press(".brand")
    sees("Live")
    wait.until(lambda _: firefox.find_element(By.CSS_SELECTOR, ".board .score"))
