import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from playwright.sync_api import expect

from fivefold.features.deliveries import messages, outbox, pause
from fivefold.features.deliveries.outcomes import Outcome
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import Player
from tests.support.processes import fivefold_json
from tests.support.tables import solver_for
from tests.support.waiting import until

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
    run, redis_url, open_tab, tmp_path
):
    solver_for("general")
    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        session, game = thread.submit(deal, redis_url).result()
    store = ("--redis-url", redis_url, "--data", tmp_path / "data")
    url = run("up", "--bots", "off", *store[:2]).url
    with (
        closing(Operator(url, store, "moderator")) as operator,
        closing(Player(url, session)) as cheat,
    ):
        fivefold_json("audit", "--fair-play", *store)
        until(lambda: "2020-02" in cheat.get("/v1/champions/general").text, what="February's close")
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


def test_an_admin_resumes_deliveries_and_enables_a_webhook(run, redis_url, open_tab):
    store = ("--redis-url", redis_url)
    url = run("gateway", *store).url
    # No delivery service runs, so it is never called.
    webhook = fivefold_json("webhook", "add", "https://studio.example/hook", *store)["id"]

    def disable_and_pause():
        with Dealer(redis_url) as dealer:
            message = messages.webhook_message("GameFinished", 0, {})
            dealer.run(outbox.put_off(dealer.store, webhook, message, 0))
            dealer.run(outbox.settle(dealer.store, webhook, message, Outcome("gone", "Gone.")))
            dealer.run(pause.begin(dealer.store))

    with ThreadPoolExecutor() as thread:
        thread.submit(disable_and_pause).result()
    token = fivefold_json("operator", "add", "Mira", "--role", "admin", *store)["token"]
    tab = open_tab("/console#/deliveries", url=url)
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
    [listed] = fivefold_json("webhook", "list", *store)["items"]
    assert (listed["paused"], listed["disabled"]) == (False, False)
