"""The admin routes, and what players see of their effects."""

import csv
import io
import json
from contextlib import closing

import httpx
import pytest

from fivefold import times
from tests.support.operators import Operator
from tests.support.players import PASSWORD, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json

RANKS = ["backend", "auditor", "moderator", "admin"]


@pytest.fixture
def join(guest, own_site):
    return lambda: guest(own_site.url)


def test_every_admin_route_refuses_all_who_lack_its_role(own_site, admin, join):
    ann = join().register()
    game = play_out(ann.start(), ann)["id"]
    operators = [Operator(own_site.url, own_site.store, role) for role in [*RANKS[:3], "admin"]]
    fivefold_json("operator", "remove", operators[3].name.upper(), *own_site.store)
    strangers = [None, "", ann.token, operators[3].token]
    before = admin.actions(), ann.read("/v1/me")["name"], ann.read(f"/v1/games/{game}")
    paths = admin.read("/openapi.json")["paths"]
    routes = [(p, m, o) for p, one in paths.items() if "/admin" in p for m, o in one.items()]
    assert len(routes) >= 20

    for path, method, operation in routes:
        url = path.replace("{id}", game if "/admin/games/" in path else ann.id)
        lower = operators[: RANKS.index(operation["x-role"])]
        expected = dict.fromkeys(strangers, (401, "unauthenticated"))
        for token, refusal in (expected | {one.token: (403, "forbidden") for one in lower}).items():
            request = admin.build_request(method, url, json={"reason": "No right to"})
            request.headers["Authorization"] = f"Bearer {token}".strip()
            if token is None:
                del request.headers["Authorization"]
            assert refused(admin.send(request)) == refusal, (method, path)
        assert method == "get" or operation["x-role"] != "auditor"

    assert (admin.actions(), ann.read("/v1/me")["name"], ann.read(f"/v1/games/{game}")) == before
    assert refused(admin.get("/v1/me")) == (401, "unauthenticated")
    assert refused(admin.get(httpx.URL(own_site.url, raw_path=b"/v1/%61dmin/me")))[0] == 404
    for one in operators:
        one.close()


def test_a_void_gives_way_to_the_next_best_card_in_the_archive_and_is_undone(admin, join, own_site):
    ann = join().register()
    games = [play_out(ann.start(), ann) for _ in range(2)]
    second, best = sorted(games, key=lambda game: (game["seats"][0]["total"], game == games[0]))
    own_site.settle()
    assert admin.read("/v1/admin/status")["archive"]["waiting"] == 0
    assert refused(admin.try_to("void", "games", best["id"], " ")) == (400, "invalid_request")
    assert refused(admin.try_to("void", "games", ann.start()["id"])) == (409, "not_finished")

    for verb, shown, cards in (("void", second, 1), ("unvoid", best, 2)):
        for _ in range(2):
            assert admin.do(verb, "games", best["id"], "Why").get("voided", False) == (
                verb == "void"
            )
        own_site.settle()
        assert ann.rank(ann.id, "general")["game"] == shown["id"]
        assert ann.read("/v1/me")["stats"]["general"]["games"] == cards
        assert ann.read("/v1/me")["stats"]["general"]["best"] == shown["seats"][0]["total"]

    mine = [one for one in admin.actions() if one["target"] == best["id"]]
    told = [(one["operator"], one["type"], one["reason"]) for one in mine]
    assert told == [(admin.name, "unvoid", "Why"), (admin.name, "void", "Why")]
    assert admin.read(f"/v1/admin/games/{best['id']}")["findings"] == []


def test_a_ban_frees_the_opponents_hides_the_name_and_says_why(own_site, admin, join):
    cheat, bob, cat = join().register(), join(), join()
    solo, waiting = cheat.start(), bob.challenge(cheat)
    duel = cheat.play_turn(bob.do("accept", cheat.challenge(bob)))
    table = cat.do("accept", bob.do("accept", cheat.challenge(bob, cat)))
    last_turn = cat.do("accept", cheat.challenge(cat))
    for _ in range(27):
        last_turn = (cheat, cat)[last_turn["turn"]["player"] == cat.id].play_turn(last_turn)

    flags = ("--reason", "Leaked\n seeds", "--until", "2999-01-01", *own_site.store)
    fivefold_json("player", "ban", cheat.name, *flags)

    def read(game):
        return bob.read(f"/v1/games/{game['id']}")

    own_site.settle()
    assert read(duel)["unrated"]
    assert read(table)["seats"][0]["forfeited"]
    assert read(waiting)["status"] == "declined"
    assert [read(one)["status"] for one in (solo, table, last_turn)] == ["playing"] * 3
    total = cat.play_turn(last_turn)["seats"][1]["total"]
    own_site.settle()
    assert read(last_turn)["unrated"]
    for player, best in ((bob, None), (cat, total)):
        clean = {"wins": 0, "ties": 0, "losses": 0, "best": best}.items()
        assert clean <= player.read("/v1/me")["stats"]["general"].items()
    for path in (f"/v1/players/{cheat.id}", f"/v1/players?ids={cheat.id}", "/v1/me/inbox"):
        assert cheat.name not in (text := bob.get(path).text)
        assert "Banned player" in text
    assert admin.read("/v1/admin/players", name=cheat.name)["items"][0]["name"] == cheat.name

    searched = admin.read(f"/v1/admin/games/{duel['id']}")["game"]
    assert [seat["result"] for seat in searched["seats"]] == [None, None]

    fivefold_json("player", "ban", cheat.id, "--until", "2998-01-01", *own_site.store)
    ban = {"reason": "Leaked seeds", "until": "2998-01-01T00:00:00.000Z"}
    sign_in = bob.post("/v1/sessions", json={"login": cheat.name, "password": PASSWORD})
    for reply in (sign_in, cheat.get("/v1/me")):
        assert reply.json()["ban"] == ban
        assert all(part in reply.json()["detail"] for part in ban.values())
    assert fivefold("audit", *own_site.store).returncode == 0


def test_a_ban_runs_out_and_a_guest_then_has_their_token_back(new_site, guest):
    site = new_site()
    player, ends_at = guest(site.url), site.time.now() + 30 * 86_400_000
    with Operator(site.url, site.store) as admin:
        assert refused(admin.try_to("ban", "players", player.id, until="2020-01-01"))[0] == 400
        admin.do("ban", "players", player.id, until=times.to_text(ends_at))
        site.advance(days=29)
        assert not player.get("/v1/me").is_success
        site.advance(days=1)
        ok(player.get("/v1/me"))
        latest = [
            (one["type"], one["via"]) for one in admin.actions() if one["target"] == player.id
        ]
    assert latest == [("unban", "server"), ("ban", "api")]


def test_games_are_found_and_names_stay_text(own_site, admin, join):
    ann, bob = join().register("=1+1;=2"), join().register("Бо [red]")
    duel = bob.do("forfeit", bob.do("accept", ann.challenge(bob, rules="yahtzee")))
    withdrawn, playing = ann.do("decline", ann.challenge(bob)), ann.start()
    own_site.settle()

    def found(**query):
        return [
            (one["id"], one["ending"]) for one in admin.read("/v1/admin/games", **query)["items"]
        ]

    everything = [(playing["id"], None), (withdrawn["id"], "withdrawn"), (duel["id"], "gave_up")]
    assert found(player=ann.name) == found(since=duel["created_at"]) == everything
    assert found(player=bob.id, rules="Yahtzee") == everything[2:]
    assert found(player=ann.email, status="playing") == everything[:1]
    assert ("show_player", ann.id) in [(one["type"], one["target"]) for one in admin.actions()]
    with closing(Operator(own_site.url, own_site.store, "auditor")) as auditor:
        assert refused(auditor.get("/v1/admin/games", params={"player": ann.email}))[0] == 403
    assert found(player=ann.id, until=playing["created_at"]) == everything[1:]

    command = ("games", "--player", ann.id, "--status", "finished", *own_site.store)
    query = {"player": ann.id, "status": "finished", "format": "csv"}
    text = admin.get("/v1/admin/games", params=query).text
    assert fivefold(*command, "--csv").stdout.splitlines() == text.splitlines()
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["name_1"], row["name_2"], row["result_1"]) == ("'=1+1;'=2", bob.name, "win")
    assert f"{bob.name} 0" in fivefold(*command).stdout

    assert admin.do("void-games", "players", bob.id, "\x1b[2J wiped")["games"] == [duel["id"]]
    assert "\\x1b[2J wiped" in fivefold("actions", *own_site.store).stdout
    assert found(player=ann.id, status="voided") == everything[2:]


def test_a_player_is_renamed_exported_and_erased_all_on_the_record(own_site, admin, join, tmp_path):
    ann, bob = join().register(), join().register()
    game = play_out(ann.challenge(bob), ann, bob)
    link = ok(ann.send_command("/v1/invitations", rules="general"))
    own_site.settle()
    assert admin.do("rename", "players", ann.id, name="Anonymous")["name"] == "Anonymous"
    assert admin.read(f"/v1/admin/players/{ann.id}")["email"] is None
    assert admin.do("show", "players", ann.id)["email"] == ann.email

    own = ann.get("/v1/me/export")
    fivefold_json("player", "export", ann.id, "--output", tmp_path / "ann.json", *own_site.store)
    saved = json.loads((tmp_path / "ann.json").read_text())
    for data in (own.json(), saved, admin.do("export", "players", ann.id)):
        assert data["account"]["email"] == ann.email
        assert [one["events"] for one in data["games"]] == [ann.events(game["id"])]
        assert (len(data["inbox"]), len(data["invitations"]), len(data["rivals"])) == (2, 1, 1)
    hidden = ("argon", bob.name, link["id"], admin.name, "A test")
    assert not any(secret in own.text for secret in hidden)

    assert fivefold("player", "erase", ann.id, *own_site.store).returncode == 2
    open_game = ann.start()
    fivefold_json("player", "erase", "anonymous", "--yes", *own_site.store)
    own_site.settle()
    assert bob.read(f"/v1/games/{open_game['id']}")["status"] == "finished"
    mine = [one["type"] for one in admin.actions() if one["target"] == ann.id]
    assert mine == ["erase", "export_player", "export_player", "show_player", "rename"]
    assert admin.actions()[0]["player"]["name"] == "Deleted player"
