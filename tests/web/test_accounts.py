import re
import secrets

import pytest
from playwright.sync_api import expect

from fivefold.store import keys
from tests.support.players import PASSWORD, Visitor, ok, play_out
from tests.support.redis_server import connect


def address():
    return f"{secrets.token_hex(6)}@example.com"


def test_a_guest_registers_keeps_the_game_and_signs_in_again(open_tab):
    name = f"Антония {secrets.token_hex(3)}"
    tab = open_tab()
    tab.button("Play Yahtzee").click()
    game = tab.game_id()
    tab.roll()
    faces, guest = tab.faces(), tab.session()["player"]

    tab.visit("/#/register").register(name, address())
    tab.sees(f"Welcome, {name}!")
    assert tab.session()["player"] == guest | {"name": name, "guest": False}

    tab.link(name).first.click()
    tab.button("Sign out").click()
    expect(tab.link("Sign in")).to_be_visible()
    tab.visit("/#/games").sign_in(name, "not my password")
    tab.sees("The name, e-mail or password is wrong.")
    tab.sign_in(name.lower())
    tab.page.get_by_role("link", name="Your turn").click()
    tab.sees("2 throws left")
    assert (tab.game_id(), tab.faces()) == (game, faces)


@pytest.mark.slow
def test_a_fault_in_the_form_is_explained_at_its_field(open_tab, guest):
    taken = guest().register()
    tab = open_tab("/#/register")
    for details, label, words in [
        (("", address()), "Name", "Fill this in"),
        (("Newcomer", address(), "another one"), "Password again", "passwords differ"),
        (("a@b", address()), "Name", "without @"),
        ((taken.name, address()), "Name", "name is taken"),
        (("Newcomer", "nowhere"), "E-mail", "Enter an address"),
        (("Newcomer", taken.email), "E-mail", "already an account"),
    ]:
        tab.register(*details)
        expect(tab.field(label)).to_have_accessible_description(re.compile(words))
        expect(tab.field(label)).to_be_focused()


@pytest.mark.slow
def test_a_name_that_looks_like_markup_is_shown_as_text(site, open_tab, guest):
    name = "<img src=x>"
    player, other = guest().register(name), guest()
    game = play_out(player.challenge(other), player, other)["id"]
    site.settle()
    tab = open_tab("/docs", other)
    for page in (f"game/{game}", f"replay/{game}", f"player/{player.id}", "games", "inbox"):
        tab.visit("/docs").visit(f"/#/{page}").sees(name)
        expect(tab.page.locator("main img")).to_have_count(0)


@pytest.mark.slow
def test_changing_the_password_signs_other_browsers_out(open_tab, guest):
    player = guest().register()
    elsewhere = open_tab("/#/sign-in")
    elsewhere.sign_in(player.email)
    expect(elsewhere.link("My games")).to_be_visible()

    tab = open_tab("/#/account", player)
    for current, outcome in (("a wrong guess", "not your current"), (PASSWORD, "is changed")):
        tab.field("Current password").fill(current)
        tab.field("New password").fill("a full house")
        tab.field("Password again").fill("a full house")
        tab.button("Save the password").click()
        tab.sees(outcome)

    expect(elsewhere.link("Sign in")).to_be_visible()


@pytest.mark.slow
def test_deleting_the_account_erases_its_name(open_tab, guest, visitor):
    player = guest().register()
    tab = open_tab("/#/account", player)
    tab.button("Delete my account").click()
    tab.sees(f"Delete the account of {player.name} for good?")
    tab.field("Your password").fill("a wrong guess")
    tab.confirm("Delete for good")
    expect(tab.field("Your password")).to_have_accessible_description(re.compile("not your"))
    assert player.read("/v1/me")["name"] == player.name
    tab.field("Your password").fill(PASSWORD)
    tab.confirm("Delete for good")
    tab.sees("Your account is deleted.")
    expect(tab.link("Sign in")).to_be_visible()
    assert visitor.read(f"/v1/players/{player.id}")["name"] == "Deleted player"
    tab.visit(f"/#/player/{player.id}").sees("Deleted player")
    expect(tab.link("Challenge")).to_be_hidden()


@pytest.mark.slow
def test_the_captcha_is_shown_spoken_and_renewed_until_it_is_answered(new_site, open_tab):
    server = new_site("--captcha", "on", "--rate-limits", "on")
    with Visitor(server.url) as other, connect(server.redis_url) as store:
        captcha = other.read("/v1/captcha")["id"]
        answer = {
            "captcha_id": captcha,
            "captcha_answer": store.get(keys.captcha(captcha)).decode(),
        }
        form = {"name": "Taken", "email": address(), "password": PASSWORD}
        ok(other.post("/v1/players", json=form | answer))
    tab = open_tab("/#/register", url=server.url)
    image, audio = tab.page.locator(".captcha img"), tab.page.locator(".captcha audio")
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    seconds = audio.evaluate(
        """audio => new Promise((resolve, reject) => {
            audio.onloadedmetadata = () => resolve(audio.duration);
            audio.onerror = () => reject(audio.error.message);
            audio.preload = "metadata";
            audio.load();
        })"""
    )
    assert seconds > 1
    assert tab.violations() == []
    first = image.get_attribute("src")

    tab.field("The six digits").fill("12345")
    tab.register("Newcomer", address())

    tab.sees("Those digits were wrong")
    expect(image).not_to_have_attribute("src", first)
    expect(tab.field("The six digits")).to_be_empty()

    with connect(server.redis_url) as store:
        digits = store.get(keys.captcha(audio.get_attribute("src").split("/")[-2])).decode()
    tab.field("The six digits").fill(f"{digits[:3]} {digits[3:]}")
    tab.button("Български").click()
    tab.button("English").click()
    tab.register("Casual Bоt", address())
    tab.sees("cannot pass for")
    tab.register("Taken", address())
    tab.sees("That name is taken")
    tab.register("Newcomer", address())
    tab.sees("Welcome, Newcomer!")
