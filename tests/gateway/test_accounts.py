import secrets
import unicodedata

import pytest

from fivefold.api.problems import Refusal
from fivefold.features.players.names import clean_email, clean_name
from tests.gateway.test_races import outcomes, race
from tests.support.players import PASSWORD, ok, play_out, refused

UNAUTHENTICATED = (401, "unauthenticated")


def register(visitor, name=None, email=None, password=PASSWORD):
    unique = secrets.token_hex(6)
    body = {"name": name or unique, "email": email or f"{unique}@example.com", "password": password}
    return visitor.post("/v1/players", json=body)


def sign_in(visitor, login, password=PASSWORD):
    return visitor.post("/v1/sessions", json={"login": login, "password": password})


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("Антония", "Антония"),
        ("  duci \u00a0 G\r\n", "duci G"),
        ("\ufeffИвай\u0301ло", "Ивай\u0301ло"),
        ("Zoe\u0308", "Zoë"),
        ("李雷", "李雷"),
        ("Botev", "Botev"),
        ("Ботев", "Ботев"),
        ("Robot 9", "Robot 9"),
        ("<img src=x>", "<img src=x>"),
    ],
)
def test_a_name_is_kept_as_its_owner_meant_it(typed, kept):
    assert clean_name(typed) == kept


@pytest.mark.parametrize(
    "name",
    [
        *("", "a", "x" * 33, "...", "a@b", "a＠b", "a\nb", "a\0b", "a\x1b[0m", "a\u200bb"),
        *("a\u202eb", "a\u2066b", "a\u3164", "a\u2800b", "a\ufe0fb", "a\u2028b"),
        *("Guest 4k2a1", "guest", "GUEST_7", "Guest51", "Ｇuest 1", "Guеst 1", "Gu3st", "Гост 12"),
        *("Perfect Bot", "bot-casual", "B0t", "Бот Иван", "Bót", "Deleted player"),
    ],
)
def test_a_name_that_could_mislead_is_refused(name):
    with pytest.raises(Refusal, match="`name`"):
        clean_name(name)


@pytest.mark.parametrize(
    "email", ["", "a", "a@b", "a@@b.c", "a b@c.d", "a@b.c,d@e.f", "a@b.c\nBcc: x@y.z", "<a@b.c>"]
)
def test_what_is_not_one_address_is_refused(email):
    with pytest.raises(Refusal, match="`email`"):
        clean_email(email)


def test_a_guest_who_registers_keeps_games_and_rows(guest, visitor, site):
    ann = guest()
    was, paused = ann.id, ann.start()
    game = play_out(ann.start(), ann)
    ann.register()
    site.settle()
    row = visitor.rank(was, "general")
    assert (ann.id, row["game"]) == (was, game["id"])
    shown = {"id": was, "name": ann.name, "guest": False, "bot": False, "state": "active"}
    assert row["player"] == shown
    assert ann.do("roll", paused)["version"] == 2
    assert ann.read("/v1/me")["email"] == ann.email
    assert ann.email not in str(visitor.read(f"/v1/players/{was}"))


def test_names_and_emails_are_unique_and_sign_in_however_they_are_typed(visitor):
    player = ok(register(visitor, "Йордан Zoë", "Zoë@Example.com"))["player"]
    name, email = (unicodedata.normalize("NFD", t) for t in (" йОРДАН  ZOË", "zoë@example.COM "))
    assert refused(register(visitor, name=name)) == (409, "name_taken")
    assert refused(register(visitor, email=email)) == (409, "email_taken")
    assert ok(sign_in(visitor, name))["player"] == ok(sign_in(visitor, email))["player"] == player
    assert refused(sign_in(visitor, name, "not the password")) == UNAUTHENTICATED
    assert refused(sign_in(visitor, "nobody at all")) == UNAUTHENTICATED


def test_another_keyboard_signs_in_and_a_look_alike_cannot_register(visitor):
    player = ok(register(visitor, "İlkay O’Dell ❤\ufe0f", "ilkay@зар.бг"))["player"]
    name, email = "ilkay o'dell ❤", "ilkay@xn--80an2a.xn--90ae"
    assert ok(sign_in(visitor, name))["player"] == ok(sign_in(visitor, email))["player"] == player
    assert refused(register(visitor, name)) == (409, "name_taken")
    assert refused(register(visitor, "İlkаy O’Dell ❤")) == (409, "name_taken")
    assert refused(register(visitor, email=email)) == (409, "email_taken")
    assert refused(sign_in(visitor, "İlkаy O’Dell ❤")) == UNAUTHENTICATED


def test_a_search_goes_on_from_whole_names_to_words(guest, visitor):
    made = [guest().register(name).id for name in ("Quirin", "Zoë Quirín", "Al Quirk Quirt")]
    page, found = {"next": ""}, []
    while page["next"] is not None:
        page = visitor.read("/v1/players", name="quir", limit=1, cursor=page["next"])
        found += [one["id"] for one in page["items"]]
    assert found == made


def test_one_of_a_race_for_a_name_gets_it(visitor):
    spellings = ["Raced Name", "raced name", "RACED  NAME", " Rаced name"]
    replies = race(*(lambda name=name: register(visitor, name) for name in spellings))
    assert outcomes(replies) == {"ok": 1, "name_taken": 3}


def test_players_are_found_by_the_start_of_their_name_or_by_id(guest, visitor):
    made = [guest().register(name).id for name in ("Търсен Ана", "търсен Боян", "Търсач")]
    page = visitor.read("/v1/players", name=" ТЪРСЕН", limit=1)
    rest = visitor.read("/v1/players", name="търсен", cursor=page["next"])
    assert [one["id"] for one in page["items"] + rest["items"]] == made[:2]
    assert rest["next"] is None
    several = visitor.read("/v1/players", ids=f"{made[2]}, nobody,{made[0]}")["items"]
    assert [one["name"] for one in several] == ["Търсач", "Търсен Ана"]


def test_a_new_password_ends_the_other_sessions(guest, visitor):
    ann, elsewhere = guest().register(), guest()
    elsewhere.adopt(ok(sign_in(visitor, ann.name)))
    change = {"current_password": "wrong", "password": "a better one"}
    assert refused(ann.put("/v1/me/password", json=change)) == (400, "invalid_request")
    with elsewhere.watch("/v1/me/stream") as stream:
        next(stream)
        ok(ann.put("/v1/me/password", json=change | {"current_password": PASSWORD}))
        assert list(stream) == []
    assert (
        refused(elsewhere.get("/v1/me")) == refused(sign_in(visitor, ann.name)) == UNAUTHENTICATED
    )
    assert (
        ann.read("/v1/me")["id"] == ok(sign_in(visitor, ann.name, "a better one"))["player"]["id"]
    )


def test_a_short_password_is_refused(visitor):
    reply = register(visitor, password="1234567")
    assert refused(reply) == (400, "invalid_request")
    assert "`password`" in reply.json()["detail"]


def test_a_blocked_player_cannot_challenge(guest):
    ann, bob, cat = guest(), guest(), guest()
    ok(ann.put(f"/v1/me/blocks/{bob.id}"))
    assert [one["id"] for one in ann.read("/v1/me/blocks")["items"]] == [bob.id]
    assert refused(bob.try_to_challenge(cat, ann)) == (403, "blocked")
    ok(ann.delete(f"/v1/me/blocks/{bob.id}"))
    assert bob.challenge(ann)["status"] == "challenged"


def test_erasing_an_account_ends_its_games_and_frees_its_name(guest, visitor, site):
    ann, bob = guest().register(), guest()
    play_out(ann.start(), ann)
    site.settle()
    assert visitor.rank(ann.id, "general")
    games = [ann.start(), bob.challenge(ann), bob.do("accept", ann.challenge(bob))]
    ok(ann.delete("/v1/me"))
    ended = [visitor.read(f"/v1/games/{game['id']}") for game in games]
    assert [game["status"] for game in ended] == ["finished", "declined", "finished"]
    assert ended[2]["seats"][1]["result"] == "win"
    assert refused(ann.get("/v1/me")) == refused(sign_in(visitor, ann.email)) == UNAUTHENTICATED
    assert visitor.read(f"/v1/players/{ann.id}")["name"] == "Deleted player"
    assert visitor.read("/v1/players", name=ann.name)["items"] == []
    assert refused(bob.try_to_challenge(ann)) == (404, "not_found")
    site.settle()
    assert not any(visitor.rank(ann.id, "general", p) for p in ("current", "all-time"))
    assert ok(register(visitor, ann.name, ann.email))["player"]["id"] != ann.id


def test_the_first_to_accept_a_link_gets_the_duel(guest, visitor):
    ann, *others = [guest() for _ in range(5)]
    link = ok(ann.post("/v1/invitations", json={"rules": "yahtzee", "turn_seconds": 60}))
    path = f"/v1/invitations/{link['id']}"
    assert (visitor.read(path)["player"]["id"], link["game"]) == (ann.id, None)
    assert refused(ann.post(f"{path}/accept")) == (400, "self_challenge")
    replies = race(*(lambda other=other: other.post(f"{path}/accept") for other in others))
    assert outcomes(replies) == {"ok": 1, "not_challenged": 3}
    [(winner, game)] = [(o, r.json()) for o, r in zip(others, replies, strict=True) if r.is_success]
    assert (game["status"], game["turn_seconds"]) == ("playing", 60)
    assert ok(winner.post(f"{path}/accept")) == game
    assert visitor.read(path)["game"] == game["id"]


def test_a_link_stays_open_when_its_taker_is_refused(guest):
    ann, bob, cat = guest(), guest(), guest()
    for _ in range(3):
        ann.challenge(bob)
    link = ok(ann.post("/v1/invitations", json={"rules": "general"}))
    accept = f"/v1/invitations/{link['id']}/accept"
    assert refused(bob.post(accept)) == (409, "too_many_challenges")
    assert ok(cat.post(accept))["seats"][1]["player"] == cat.id
