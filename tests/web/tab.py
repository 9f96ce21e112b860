"""A browser tab, used as a player would use it."""

import json
import re
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

from tests.support.players import PASSWORD

PATIENCE_MS = 30_000
LAN_HOST = "fivefold.test"
"""Leads to this computer, but is no secure context, like a server on a LAN."""
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
WALL = {"viewport": {"width": 1920, "height": 1080}}

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


class Tab:
    def __init__(self, context, url, player):
        self.faults = []
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        self.page.on("console", self._note_violation)
        self.table = self.page.locator(".table-page")
        self.dice = self.page.locator(".dice button")
        self.headline = self.page.locator(".headline")
        if player:
            self.page.goto(f"{url}/static/images/icon.svg")
            session = json.dumps(player.session)
            self.page.evaluate("text => localStorage.setItem('fivefold.session', text)", session)

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def visit(self, address):
        self.page.goto(address)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def confirm(self, answer):
        self.page.get_by_role("dialog").get_by_role("button", name=answer).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def session(self):
        return json.loads(self.page.evaluate("localStorage.getItem('fivefold.session')"))

    def register(self, name, email, repeat=PASSWORD):
        self.field("Name").fill(name)
        self.field("E-mail").fill(email)
        self.field("Password").fill(PASSWORD)
        self.field("Password again").fill(repeat)
        self.button("Create my account").click()

    def sign_in(self, login, password=PASSWORD):
        self.field("Name or e-mail").fill(login)
        self.field("Password").fill(password)
        self.button("Sign in").click()

    def game_id(self):
        expect(self.page).to_have_url(re.compile("#/game/"))
        return self.page.url.rsplit("/", 1)[1]

    def faces(self):
        return self.page.locator(".dice .die").evaluate_all("all => all.map(d => +d.dataset.face)")

    def totals(self):
        return self.page.locator("[data-row=total] td")

    def settle(self):
        """Waits until every move made has been answered."""
        expect(self.table).not_to_have_attribute("data-busy", "")

    def rest(self):
        """Waits out the moment after a press, sooner than a click's own retries would."""
        self.page.wait_for_function("() => !('resting' in document.documentElement.dataset)")

    def press_roll(self):
        self.rest()
        self.page.locator(".roll[aria-disabled=false]").click()

    def roll(self):
        self.press_roll()
        self.settle()

    def play_turn(self):
        """One throw, into the box that gives most."""
        self.press_roll()
        options = self.page.locator(".table-page:not([data-busy]) .option")
        options.first.wait_for()
        points = [int(text) for text in options.all_text_contents()]
        self.rest()
        options.nth(points.index(max(points))).click()
        if not max(points):
            self.confirm("Cross off")

    def violations(self):
        """What axe-core finds serious or critical."""
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {_axe_source()} }} }}")
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
        return [
            f"{self.page.url}: {violation['id']}: {node['html'][:120]}: {node['failureSummary']}"
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]


@cache
def _axe_source():
    assert _AXE.exists(), "These tests need axe-core: run `npm ci`."
    return _AXE.read_text()
