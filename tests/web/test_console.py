import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from fivefold.features.deliveries import messages, outbox, pause
from fivefold.features.deliveries.outcomes import Outcome
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import Player
from tests.support.tables import solver_for

CHEAT = "<b>Sly</b> Fox"


def deal(url):
    """The cheat's session, and their game that tops February 2020."""
    with Dealer(url) as dealer:
        cheat, honest = dealer.player(CHEAT, email="sly@example.org"), dealer.player("Honest")
        # One picked game would not always outweigh the bad luck of the next.
        dealer.now = "2020-01-10T12:00:00Z"
        for _ in range(3):
            dealer.cheat(dealer.start(cheat))
        dealer.play(cheat, totals=[18], at="2020-02-09T12:00:00Z")
        dealer.now = "2020-02-10T12:00:00Z"
        game = dealer.cheat(dealer.start(cheat)).id
        dealer.play(honest, totals=[25], at="2020-02-11T12:00:00Z")
        who = {"id": cheat, "name": CHEAT, "guest": False, "bot": False}
        return {"token": dealer.tokens[cheat], "player": who}, game


def act(tab, label, reason):
    tab.button(label).click()
    tab.field("Reason").fill(reason)
    tab.confirm(label)
    expect(tab.page.get_by_role("dialog")).to_have_count(0)


def test_an_operator_finds_replays_and_voids_a_game_and_bans_its_player(
    new_site, redis_url, open_tab
):
    solver_for("general")
    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        session, game = thread.submit(deal, redis_url).result()
    site = new_site("--redis-url", redis_url)
    url = site.url
    with (
        closing(Operator(url, site.store, "moderator")) as operator,
        closing(Player(url, session)) as cheat,
    ):
        site.settle()
        site.json("audit", "--fair-play")
        assert "2020-02" in cheat.get("/v1/champions/general").text
    public = open_tab("/#/boards?rules=general&period=2020-02", url=url)
    names = public.page.locator(".board tbody th")
    expect(names).to_have_text([CHEAT, "Honest"])

    tab = open_tab("/console#/find", url=url, timezone_id="Europe/Sofia")
    for token, outcome in (
        (cheat.token, "no operator's token"),
        (f" {operator.token} ", operator.name),
    ):
        tab.field("Operator's token").fill(token)
        tab.button("Sign in").click()
        tab.sees(outcome)
    tab.field("Player").fill("Sly@example.org")
    tab.button("Search").click()
    expect(tab.page.locator("tbody tr")).to_have_count(5)
    tab.field("Player").fill("fox")
    tab.field("Day").fill("2020-02-10")
    tab.button("Search").click()
    expect(tab.page.locator("tbody tr")).to_have_count(1)
    violations = tab.violations()
    with tab.page.expect_download() as saved:
        tab.button("Download as CSV").click()
    assert game in saved.value.path().read_text()
    tab.link("10 Feb 2020, 14:00").click()
    tab.page.get_by_role("slider").fill("2")
    for words in (
        f"{CHEAT} rolled",
        "All 14 throws match the seed",
        "found no fault",
        "What the dice gave",
    ):
        tab.sees(words)
    violations += tab.violations()

    act(tab, "Void the game", "<i>Picked</i> dice")

    expect(tab.button("Undo the void")).to_be_visible()
    expect(names).to_have_text(["Honest", CHEAT])
    tab.link("Record").click()
    entry = tab.page.locator("tbody tr", has_text=game)
    for words in (operator.name, "void", "<i>Picked</i> dice"):
        expect(entry).to_contain_text(words)
    public.visit(f"/#/game/{game}").sees("Voided by an operator")
    public.visit("/#/champions").sees(f"a game of {CHEAT} was voided")
    violations += public.violations()

    own = open_tab("/#/account", cheat)
    with own.page.expect_download() as saved:
        own.button("Download my data").click()
    assert len(json.loads(saved.value.path().read_text())["games"]) == 5
    tab.link("Fair play").click()
    tab.link(CHEAT).click()
    act(tab, "Ban", "Leaked seeds")
    act(tab, "Change the ban", "Leaked seeds")
    own.sees("This account is banned. The reason: Leaked seeds")
    public.sees("Banned player")
    act(tab, "Void their games", "All suspect")
    tab.sees("Games voided: 4.")
    violations += tab.violations()
    tab.link("Health").click()
    expect(tab.page.locator("[data-gauge] .chart")).to_have_count(6)
    tab.button("Български").click()
    tab.sees("Текущи игри")
    assert violations + tab.violations() == []
    assert tab.page.locator("main :is(b, i)").filter(has_text="Sly").count() == 0


@pytest.mark.slow
def test_an_admin_resumes_deliveries_and_enables_a_webhook(new_site, open_tab):
    # No delivery service runs, so the webhook is never called.
    site = new_site("--delivery", "off")
    webhook = site.json("webhook", "add", "https://studio.example/hook")["id"]
    message = messages.webhook_message("GameFinished", 0, {})
    site.run(outbox.put_off(site.opened, webhook, message, 0))
    site.run(outbox.settle(site.opened, webhook, message, Outcome("gone", "Gone.")))
    site.run(pause.begin(site.opened))
    token = site.json("operator", "add", "Mira", "--role", "admin")["token"]
    tab = open_tab("/console#/deliveries", url=site.url)
    tab.field("Operator's token").fill(token)
    tab.button("Sign in").click()
    for notice, label in (
        ("No webhook or reminder is sent", "Resume deliveries"),
        ("It answered 410 and is disabled", "Try again now"),
    ):
        tab.sees(notice)
        assert not tab.violations()
        act(tab, label, "It is the real site")
        expect(tab.page.get_by_text(notice)).to_have_count(0)
    [listed] = site.json("webhook", "list")["items"]
    assert (listed["paused"], listed["disabled"]) == (False, False)
