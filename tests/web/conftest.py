"""Real Chromium. Any script error or Content-Security-Policy violation fails the test."""

import secrets
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.players import PASSWORD, Player, Visitor, ok
from tests.web.tab import LAN_HOST, PATIENCE_MS, Tab

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1",
]

expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running, which would break `asyncio.run` in other folders' tests.
@pytest.fixture(scope="module")
def browser(site):
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert program, "These tests need `chromium-headless-shell` or `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def member():
    """Registers players on the site given, which need not take guests."""
    with ExitStack() as stack:

        def register(site):
            name = f"Member{secrets.token_hex(4)}"
            form = {"name": name, "email": f"{name}@example.com", "password": PASSWORD}
            with Visitor(site.url) as visitor:
                session = ok(visitor.post("/v1/players", json=form))
            player = Player(site.url, session)
            player.name = name
            stack.callback(player.close)
            return player

        yield register


@pytest.fixture
def open_tab(browser, site):
    """Opens an address in a browser profile of its own: as a visitor, or as `player`."""
    tabs = []

    def open_at(address="/", player=None, url=None, **options):
        options = {"locale": "en-GB", "reduced_motion": "reduce"} | options
        url = url or (player or site).url
        tabs.append(Tab(browser.new_context(base_url=url, **options), url, player))
        return tabs[-1].visit(address)

    yield open_at
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
