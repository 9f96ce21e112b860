import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.players import PASSWORD, ok, play_out, refused


def sign_in(visitor, player, password=PASSWORD):
    return visitor.post("/v1/sessions", json={"login": player.name, "password": password})


def on_the_boards(visitor, player):
    return [bool(visitor.rank(player.id, "general", period)) for period in ("current", "all-time")]


def test_a_banned_player_is_out_everywhere_until_unbanned(guest, visitor, site):
    ann = guest().register()
    play_out(ann.start(), ann)
    site.settle()
    assert all(on_the_boards(visitor, ann))
    with ann.socket() as socket:
        assert socket.ask("auth", token=ann.token)["ok"]
        assert site.json("player", "ban", f"  {ann.name.upper()} ")["banned"]
        with pytest.raises(ConnectionClosed):
            socket.receive()
    assert refused(ann.get("/v1/me")) == (401, "unauthenticated")
    assert refused(sign_in(visitor, ann)) == (403, "blocked")
    site.settle()
    assert not any(on_the_boards(visitor, ann))
    site.json("rebuild")
    assert not any(on_the_boards(visitor, ann))

    assert not site.json("player", "unban", ann.id)["banned"]
    site.settle()
    assert all(on_the_boards(visitor, ann))
    assert refused(ann.get("/v1/me")) == (401, "unauthenticated")
    ok(sign_in(visitor, ann))


def test_an_erased_player_audits_clean_and_no_rebuild_brings_them_back(guest, visitor, site):
    ann, bob = guest().register(), guest()
    play_out(ann.start(), ann)
    duel = bob.do("accept", ann.challenge(bob))
    site.settle()
    assert all(on_the_boards(visitor, ann))
    ok(ann.delete("/v1/me"))
    site.settle()
    assert visitor.read(f"/v1/games/{duel['id']}")["status"] == "finished"
    site.json("rebuild")
    assert site.json("audit")["ok"]
    assert not any(on_the_boards(visitor, ann))
    shown = site.json("player", "show", ann.id)
    assert (shown["erased"], shown["name"], shown["email"]) == (True, "Deleted player", None)
    assert "no player" in site.json("player", "show", ann.email, exits=2)["error"]
    assert "erased" in site.json("player", "unban", ann.id, exits=2)["error"]
    assert ann.name not in site.command("history", duel["id"]).stdout


def test_signing_out_and_a_new_password_end_sessions(guest, visitor, site):
    ann = guest().register()
    assert site.json("player", "sign-out", ann.email)["sessions"] == 0
    assert refused(ann.get("/v1/me"))[0] == 401
    ann.adopt(ok(sign_in(visitor, ann)))
    password = site.json("player", "reset-password", ann.name)["password"]
    assert refused(ann.get("/v1/me"))[0] == refused(sign_in(visitor, ann))[0] == 401
    ok(sign_in(visitor, ann, password))
    assert "guest" in site.json("player", "reset-password", guest().id, exits=2)["error"]


def test_a_player_is_shown_with_their_record_and_no_secret(dealer, operator):
    ann = dealer.player("Антония", email="ann@example.com", password="$argon2id$secret")
    ended, open_game = dealer.play(ann, totals=(21,)).id, dealer.start(ann)
    dealer.project()
    shown = operator("player", "show", "АНТОНИЯ")
    assert (shown["id"], shown["sessions"], shown["stats"]["general"]["best"]) == (ann, 1, 21)
    assert (shown["open_games"], shown["ended_games"]) == ([open_game], [ended])
    text = operator.text("player", "show", ann)
    assert "ann@example.com" in text
    assert "argon2" not in text + str(shown)
