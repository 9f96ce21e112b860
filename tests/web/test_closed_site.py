"""A site with no guests, with no registration or for members, and a backend's links into it."""

import re
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from fivefold_gateway.accounts import absences
from tests.support.operators import Operator
from tests.support.players import Player, ok, play_out
from tests.support.site import Site
from tests.support.waiting import until

pytestmark = pytest.mark.slow

FOR_MEMBERS = "This site is for members."


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """A site for members. `old_guests` are the sessions of guests from when it was public."""
    folder = tmp_path_factory.mktemp("closed")
    with Site(folder) as site, closing(Player(site.url)) as one, closing(Player(site.url)) as two:
        sessions = [one.session, two.session]
    with Site(folder, "--access", "members") as site:
        site.old_guests = sessions
        yield site


@pytest.fixture(scope="module")
def backend(closed):
    with Operator(closed.url, closed.store, "backend") as operator:
        yield operator


def session_of(backend, name, **body):
    return ok(backend.post("/v1/admin/sessions", json={"external_id": name, "name": name} | body))


def refusals_in(tab):
    """Reloads the tab, and gives a list that grows by each request or frame that is refused."""
    found = []

    def listen(socket):
        socket.on("framereceived", lambda text: '"ok":false' in text and found.append(text))

    tab.page.on("response", lambda reply: reply.status in (401, 403) and found.append(reply.url))
    tab.page.on("websocket", listen)
    tab.page.reload()
    return found


def another_tab(tab, address):
    page = tab.page.context.new_page()
    page.goto(address)
    return page


def test_with_guests_off_a_visitor_signs_in_and_goes_on(new_site, open_tab, member):
    site = new_site("--guests", "off")
    ann, bob = member(site), member(site)
    link = ok(bob.send_command("/v1/invitations", rules="general"))
    terms = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 60}
    cup = ok(bob.post("/v1/tournaments", json=terms))
    tab = open_tab("/#/rules", url=site.url)
    for address, button, outcome in [
        ("/", "Play General", "Your turn"),
        ("/#/play?rules=yahtzee&private=yes", "Start the game", re.compile("^Private$")),
        (f"/#/join/{link['id']}", "Accept", f"{bob.name} to play"),
        (f"/#/tournament/{cup['id']}", "Join", "Leave"),
        ("/#/search", "Find an opponent", "Cancel"),
    ]:
        tab.page.evaluate("localStorage.clear()")
        tab.page.reload()
        tab.visit(address).button(button).dblclick()
        tab.sees("You need an account to play here.")
        tab.sign_in(ann.name)
        tab.sees(outcome)
    site.settle()
    assert len(ann.read("/v1/me/games")["items"]) == 3


def test_registering_goes_on_too_but_turning_away_does_not(new_site, open_tab):
    site = new_site("--guests", "off")
    tab = open_tab(url=site.url)
    expect(tab.page.locator(".hero").get_by_role("link").last).to_have_text("Register")
    tab.button("Play General").click()
    tab.sees("You need an account")
    tab.link("Rules").click()
    tab.page.wait_for_function("() => !sessionStorage.getItem('fivefold.wish')")

    tab.visit("/#/play").button("Start the game").click()
    tab.link("Register").click()
    tab.register("Nina", "nina@example.com")
    expect(tab.headline).to_have_text("Your turn")


def test_with_registration_off_no_page_offers_it(new_site, open_tab, guest):
    player = guest(new_site("--registration", "off").url)
    game = player.do("forfeit", player.start())
    tab = open_tab("/#/register", player)
    tab.sees("Registration is closed")
    for page in ("", "sign-in", "search", "organise", "account", f"game/{game['id']}"):
        heading = tab.page.locator("h1").text_content()
        expect(tab.visit(f"/#/{page}").page.locator("h1")).not_to_have_text(heading)
        expect(tab.page.locator("a[href*=register]")).to_have_count(0)
        expect(tab.page.get_by_text(re.compile(r"\bregister\b", re.IGNORECASE))).to_have_count(0)


def test_a_member_comes_back_to_the_page_and_signing_out_clears_it(closed, open_tab, member):
    ann, bob = member(closed), member(closed)
    game = bob.start()
    tab = open_tab("/#/rules", url=closed.url)
    refused = refusals_in(tab)
    for page, heading in [("rules", "Rules"), ("reset", "password"), ("confirm/x", "E-mail")]:
        expect(tab.visit(f"/#/{page}").page.locator("h1")).to_contain_text(heading)
    tab.visit(f"/#/game/{game['id']}").sees(FOR_MEMBERS)
    assert tab.violations() == []
    other = another_tab(tab, "/#/sign-in?next=/account")

    tab.sign_in(ann.name)

    expect(tab.table).to_have_attribute("data-version", str(game["version"]))
    expect(tab.table).to_have_attribute("data-version", str(bob.do("roll", game)["version"]))
    ok(bob.put("/v1/me/name", json={"name": "Roberto"}))
    tab.sees("Roberto to play")
    bob.challenge(ann)
    expect(tab.page.locator("#notices")).to_contain_text("Roberto")
    assert refused == []

    other.get_by_role("button", name="Sign out").click()
    tab.sees(FOR_MEMBERS)
    assert "Roberto" not in tab.page.content()


def test_an_old_guest_keeps_their_data_and_can_register(closed, open_tab, member):
    with Player(closed.url, closed.old_guests[0]) as guest:
        tab = open_tab("/#/boards", guest)
        refused = refusals_in(tab)
        tab.link("Download or delete your guest data").click()
        with tab.page.expect_download():
            tab.page.get_by_role("button", name="Download").click()
        rival = member(closed)
        tab.visit("/#/games").sign_in(rival.name)
        tab.confirm("Cancel")
        assert tab.session()["token"] == guest.token

        tab.link("Register").click()
        tab.register("Gina", "gina@example.com")
        expect(tab.page.locator("h1")).to_have_text("My games")
        rival.challenge(guest)
        expect(tab.page.locator(".row")).to_contain_text(rival.name)
        assert (tab.session()["player"]["id"], refused) == (guest.id, [])


def test_a_link_signs_in_once_and_leaves_no_code_behind(closed, backend, open_tab):
    link = session_of(backend, "Lina", link=True, lock_name=True)["link"]
    tab = open_tab("/#/rules", url=closed.url)
    tab.sees("Sign in")
    tab.page.context.set_offline(True)
    tab.visit(link)
    expect(tab.button("Try again")).to_be_visible()
    assert link.rpartition("/")[2] not in tab.page.url + tab.page.content()
    tab.page.context.set_offline(False)
    tab.button("Try again").dblclick()
    tab.sees("You are signed in as Lina.")
    expect(tab.page).to_have_url(f"{closed.url}/#/")
    tab.page.go_back()
    expect(tab.page).to_have_url(f"{closed.url}/#/rules")

    expect(another_tab(tab, link)).to_have_url(f"{closed.url}/#/")
    tab.visit("/#/account").sees("You sign in through another site.")
    expect(tab.field("Name")).to_have_count(0)
    stranger = open_tab(link, url=closed.url, locale="bg-BG")
    stranger.sees("Линкът е използван или е изтекъл")
    assert stranger.violations() == []


def test_a_link_asks_before_it_replaces_a_session(closed, backend, open_tab, member):
    ann, link = member(closed), session_of(backend, "Ivo", link=True)["link"]
    tab = open_tab(link, ann)
    tab.button(f"Stay as {ann.name}").click()
    expect(tab.page).to_have_url(f"{closed.url}/#/")
    tab.visit(link).sees("Sign in as another player?")
    tab.page.reload()
    assert tab.session()["token"] == ann.token
    tab.button("Sign in anyway").dblclick()
    expect(tab.page.locator(".who")).to_have_text("Ivo")
    expect(tab.page).to_have_url(f"{closed.url}/#/")

    ok(backend.delete("/v1/admin/external/Ivo"))
    tab.sees("Your session has ended")
    tab.sees(FOR_MEMBERS)
    expect(tab.page.locator(".live-board")).to_have_count(0)


def test_the_wall_keeps_its_token_and_says_when_it_needs_one(closed, open_tab, member):
    player = member(closed)
    wall = open_tab("/dashboard?rules=general", url=closed.url)
    wall.sees("the wall needs a token")
    for bad in ("ключ", "wrong", closed.old_guests[1]["token"]):
        wall.visit(f"/dashboard?rules=general#token={bad}").sees("token does not work")
        wall.visit("/dashboard?rules=general#token=").sees("the wall needs a token")
    with Operator(closed.url, closed.store, "auditor") as operator:
        wall.visit(f"/dashboard?rules=general#token={operator.token}")
    expect(wall.page).to_have_url(f"{closed.url}/dashboard?rules=general")
    assert refusals_in(wall) == []
    expect(wall.page.locator(".live")).to_have_text("Live")
    play_out(player.start(), player)
    wall.sees(player.name)

    wall.visit(f"/dashboard#token={player.token}").sees(player.name)
    ok(player.delete("/v1/sessions/current"))
    wall.sees("token does not work")
    assert player.name not in wall.page.content()


def test_a_members_wall_does_not_make_them_present(closed, open_tab, member, monkeypatch):
    monkeypatch.setattr(absences, "_GRACE_SECONDS", 0)
    player = member(closed)
    ok(player.send_command("/v1/invitations", rules="general", turn_seconds=60))
    wall = open_tab("/dashboard", player)
    expect(wall.page.locator(".live")).to_have_text("Live")
    ok(player.post("/v1/me/away"))
    until(lambda: not player.read("/v1/me/invitations")["items"], what="the withdrawal")


def test_open_pages_learn_that_the_site_has_closed(tmp_path, open_tab):
    with Site(tmp_path) as site:
        tabs = [open_tab(address, url=site.url) for address in ("/", "/dashboard")]
        for tab in tabs:
            expect(tab.page.locator(".live")).to_have_text("Live")
    with Site(tmp_path, "--port", site.port, "--access", "members"):
        for tab in tabs:
            tab.sees("This site is for members")


def test_an_operator_follows_a_tournament_without_leaving_the_console(open_tab, closed, backend):
    terms = {"name": "Autumn cup", "rules": "general", "format": "swiss", "turn_seconds": 600}
    sessions = [session_of(backend, name) for name in ("Uma", "Vic", "Wyn", "Xia")]
    with ExitStack() as stack:
        uma, *others = (stack.enter_context(Player(closed.url, one)) for one in sessions)
        path = f"/v1/tournaments/{ok(uma.post('/v1/tournaments', json=terms))['id']}"
        for player in (uma, *others):
            ok(player.post(f"{path}/join"))
        ok(uma.post(f"{path}/start"))
    closed.settle()
    with Operator(closed.url, closed.store, "auditor") as operator:
        tab = open_tab("/console#/tournaments", url=closed.url)
        tab.field("Operator's token").fill(operator.token)
    tab.button("Sign in").click()
    tab.link("Autumn cup").click()
    expect(tab.page.locator(".round a")).to_have_count(2)
    tab.page.locator(".standings").get_by_role("link", name="Vic").click()
    expect(tab.page.locator("h1")).to_contain_text("Vic")
    assert "/console#/player/" in tab.page.url
