"""Changing a name or an address, and confirming one."""

import secrets
from contextlib import closing

from argon2 import PasswordHasher

from tests.support.games import Dealer
from tests.support.players import PASSWORD, Player, ok, play_out, refused
from tests.support.waiting import until

INVALID = (400, "invalid_request")


def signs_in(visitor, login):
    return visitor.post("/v1/sessions", json={"login": login, "password": PASSWORD}).is_success


def move(player, email, password=PASSWORD):
    return player.put("/v1/me/email", json={"email": email, "current_password": password})


def addresses(player):
    me = player.read("/v1/me")
    return me["email"], me["email_confirmed"], me["pending_email"]


def test_nobody_gets_a_staff_name_and_an_account_that_has_one_keeps_working(
    redis_url, guest, new_site
):
    url = new_site("--redis-url", redis_url).url
    with Dealer(redis_url) as dealer:
        player = dealer.player("admin", password=PasswordHasher().hash(PASSWORD))
    form = {"name": "Модератор", "email": "mod@example.com", "password": PASSWORD}
    assert refused(guest(url).post("/v1/players", json=form)) == INVALID
    session = ok(guest(url).post("/v1/sessions", json={"login": "Admin", "password": PASSWORD}))
    with closing(Player(url, session)) as old:
        ok(old.put("/v1/me/name", json={"name": "admin"}))
        assert refused(old.put("/v1/me/name", json={"name": "M0derator"})) == INVALID
        assert (old.id, old.read("/v1/me")["name"]) == (player, "admin")


def test_a_new_name_is_the_login_shows_everywhere_and_frees_the_old(guest, visitor, site):
    ann, bob, name = guest().register(), guest().register(), f"Ана {secrets.token_hex(3)}"
    play_out(ann.start(), ann)
    site.settle()
    assert refused(ann.put("/v1/me/name", json={"name": bob.name.upper()})) == (409, "name_taken")
    assert refused(ann.put("/v1/me/name", json={"name": "Guest 1"})) == INVALID
    assert refused(guest().put("/v1/me/name", json={"name": name})) == INVALID

    with visitor.socket() as socket:
        assert socket.ask("watch", names=True)["ok"]
        # The watch begins a moment after its reply.
        ok(ann.get("/v1/me"))
        ok(ann.put("/v1/me/name", json={"name": f" {name} "}))
        until(lambda: socket.push()["renamed"] == ann.session["player"] | {"name": name})

    assert ann.rank(ann.id, "general")["player"]["name"] == name
    assert (signs_in(visitor, name.lower()), signs_in(visitor, ann.name)) == (True, False)
    assert [one["id"] for one in visitor.read("/v1/players", name=name)["items"]] == [ann.id]
    ok(ann.put("/v1/me/name", json={"name": name.upper()}))
    ok(bob.put("/v1/me/name", json={"name": ann.name}))


def test_a_change_of_case_cannot_make_a_name_look_like_another(guest):
    ending = secrets.token_hex(3)
    guest().register(f"Paul {ending}")
    mimic = guest().register(f"paui {ending}")
    assert refused(mimic.put("/v1/me/name", json={"name": f"PauI {ending}"})) == (409, "name_taken")


def test_asking_whose_address_is_taken_is_limited_by_network(guest, new_site):
    limits = ("--rate-limits", "on", "--rates", "resets=2/3600")
    url = new_site(*limits).url
    ann, *askers = (guest(url).register() for _ in range(4))
    answers = [refused(move(asker, ann.email))[1] for asker in askers]
    assert answers == ["email_taken", "email_taken", "rate_limited"]


def test_without_mail_an_address_changes_at_once(guest, visitor):
    ann, bob, new = guest().register(), guest().register(), f"{secrets.token_hex(6)}@example.org"
    assert refused(move(ann, new, "a wrong guess")) == INVALID
    assert refused(move(ann, bob.email.upper())) == (409, "email_taken")
    ok(move(ann, new))
    assert addresses(ann) == (new, False, None)
    assert (signs_in(visitor, new), signs_in(visitor, ann.email)) == (True, False)
    assert refused(ann.post("/v1/email-confirmations")) == (404, "not_found")


def test_with_mail_an_address_changes_when_its_link_is_opened(guest, mailbox, new_site):
    url = new_site("--smtp-url", mailbox.url).url
    ann, bob, other = guest(url).register(), guest(url).register(), guest(url)

    def confirm(code):
        return other.post("/v1/email-confirmations/confirm", json={"code": code})

    first = mailbox.code(ann.email, "confirm")
    assert addresses(ann) == (ann.email, False, None)
    ok(ann.post("/v1/email-confirmations", json={"language": "bg"}))
    second = mailbox.code(ann.email, "confirm")
    assert refused(confirm(first)) == INVALID
    assert ok(confirm(second)) == ok(confirm(f" {second}\n")) == ann.session["player"]
    assert addresses(ann) == (ann.email, True, None)

    ok(ann.post("/v1/password-resets", json={"login": ann.name}))
    reset = {"code": mailbox.code(ann.email, "reset")}
    assert ok(other.post("/v1/password-resets/check", json=reset))["name"] == ann.name
    assert refused(move(ann, bob.email)) == (409, "email_taken")
    codes = {}
    for player in (ann, bob):
        ok(move(player, "new@example.org"))
        codes[player] = mailbox.code("new@example.org", "confirm")
    assert addresses(ann) == (ann.email, True, "new@example.org")
    assert not signs_in(other, "new@example.org")
    ok(confirm(codes[ann]))
    assert refused(confirm(codes[bob])) == (409, "email_taken")
    assert addresses(ann) == ("new@example.org", True, None)
    assert refused(other.post("/v1/password-resets/check", json=reset)) == INVALID

    ok(move(ann, "intruder@example.org"))
    ok(ann.put("/v1/me/password", json={"current_password": PASSWORD, "password": "a new secret"}))
    assert refused(confirm(mailbox.code("intruder@example.org", "confirm"))) == INVALID
