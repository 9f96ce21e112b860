"""The JavaScript client, as the gateway serves it to a page on another origin."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.players import play_out
from tests.support.tools import ROOT

pytestmark = pytest.mark.slow

START = """async (url) => {
    const { Client } = await import(`${url}/static/client/index.js`);
    const { play } = await import("/play.js");
    await new Promise((inMidGame) => {
        window.played = play(Client, url, () => new Promise((goOn) => {
            window.goOn = goOn;
            inMidGame();
        }));
    });
}"""


@pytest.fixture
def origin(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_manuals_dashboard_is_live_and_its_page_plays_through_a_restart(
    browser, new_site, guest, origin, tmp_path
):
    site = new_site("--cors-origins", origin)
    manual = (ROOT / "docs" / "clients" / "javascript-client.md").read_text()
    html = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1]
    assert len(html.splitlines()) <= 15
    (tmp_path / "index.html").write_text(html.replace("http://127.0.0.1:8000", site.url))
    shutil.copy(ROOT / "tests" / "client" / "javascript" / "play.js", tmp_path)
    with browser.new_context() as context:
        page, ann = context.new_page(), guest(site.url)
        page.goto(origin)
        play_out(ann.start(), ann)
        expect(page.get_by_role("listitem")).to_contain_text(ann.session["player"]["name"])

        page.evaluate(START, site.url)
        site.stop()
        page.evaluate("goOn()")
        site.start()
        played = page.evaluate("played")
        assert played["game"]["status"] == "finished"
        assert played["watched"] == list(range(1, played["game"]["version"] + 1))
        expect(page.get_by_role("listitem")).to_have_count(3)


def test_the_wall_reads_its_settings_loosely_in_a_frame_of_a_listed_origin(
    browser, new_site, site, origin, tmp_path
):
    listing = new_site("--cors-origins", origin)
    wall = "/dashboard?Rules=General,%20Yahtzee&lang=BG&period=All%20time"
    frames = (listing.url + wall, listing.url, site.url + wall)
    (tmp_path / "index.html").write_text(
        "".join(f'<iframe src="{one}"></iframe>' for one in frames)
    )
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(origin)
        listed, *refused = (page.locator("iframe").nth(n).content_frame for n in range(3))
        expect(listed.locator("h1, h2")).to_have_text(["Всички времена", "Генерал", "Ятзи"])
        assert [frame.locator("#masthead").count() for frame in refused] == [0, 0]
