"""Short stories that between them use every feature. Each ends by returning its findings."""

import re

from fivefold.migrations.running import migrate
from fivefold.store.errors import StoreError
from fivefold.store.opening import StoreSettings, open_store
from tests.fixtures import stores
from tests.support.redis_server import RedisServer
from tests.sweep.rig import RULES, FailingSite

SCENARIOS = {}


def scenario(*flags):
    """`flags` are those of its site, or else `mail` or `webhook` for one with that."""

    def add(play):
        SCENARIOS[play.__name__], play.flags = play, flags
        return play

    return add


@scenario()
def solo(rig):
    [ana] = rig.players(1, guests=True)
    with rig.failing():
        game = rig.do(ana, "start", rules=RULES)
        rig.subscribe(game)
        rig.do(ana, "roll", game)
        rig.do(ana, "hold", game, positions=[0])
        rig.repeat(game, 1)
        rig.play_out(game)
        rig.site.settle()
        rig.repeat(game, 0)
    return rig.findings(counted=True)


@scenario()
def duel(rig):
    ana, bo = rig.players(2)
    with rig.failing():
        game = rig.play_out(rig.duel(ana, bo))
        rig.do(bo, "decline", rig.do(ana, "challenge", rules=RULES, opponents=[bo]))
    for player in (ana, bo):
        changes = rig.read(f"/v1/players/{player}/ratings/{RULES}")["items"]
        assert [one["game"] for one in changes] == [game["id"]], changes
    return rig.findings(counted=True)


@scenario()
def invitations(rig):
    ana, bo = rig.players(2)

    def invite(**terms):
        made = rig.ask(ana, "POST", "/v1/invitations", {"rules": RULES} | terms)
        return f"/v1/invitations/{made['id']}"

    with rig.failing():
        taken, withdrawn, expired = invite(private=True), invite(), invite(expires_in=60)
        game = rig.do(bo, "forfeit", rig.ask(bo, "POST", f"{taken}/accept"))
        rig.ask(ana, "DELETE", withdrawn)
        again = rig.ask(ana, "POST", f"/v1/games/{game['id']}/rematch")
        assert rig.ask(bo, "POST", f"/v1/games/{game['id']}/rematch")["id"] == again["id"]
        rig.site.advance(seconds=61, outage=True)
    rig.do(ana, "forfeit", again)
    rig.site.settle()
    assert [one["id"] for one in rig.games_of(ana)] == [again["id"], game["id"]]
    for path in (withdrawn, expired):
        assert rig.site.visitor.get(path).status_code == 404
    assert rig.read("/v1/me/invitations", ana)["items"] == []
    return rig.findings()


@scenario()
def pool(rig):
    players = rig.players(2)
    with rig.failing():
        for player in players:
            rig.ask(player, "PUT", "/v1/me/search", {"rules": RULES, "turn_seconds": 86_400})
        found = rig.eventually(lambda: rig.read("/v1/me/search", players[0])["game"], "a match")
        rig.play_out(rig.read(f"/v1/games/{found}"))
    for player in players:
        assert [game["id"] for game in rig.games_of(player)] == [found]
        assert rig.read("/v1/me/search", player)["status"] == "idle"
    return rig.findings()


@scenario()
def clocks(rig):
    ana, bo = rig.players(2)
    late = rig.duel(ana, bo, turn_seconds=60, auto_claim=True)
    prompt = rig.duel(ana, bo, turn_seconds=3600, auto_claim=True)
    unanswered = rig.do(ana, "challenge", rules=RULES, opponents=[bo], expires_in=60)
    due = {late["id"]: ["TurnTimedOut", "GameFinished"], unanswered["id"]: ["ChallengeExpired"]}
    versions = {game["id"]: rig.hand_over(game) for game in (late, unanswered)}

    def added():
        events = (rig.read(f"/v1/games/{one}/events?after={versions[one]}")["items"] for one in due)
        return [[event["type"] for event in some] for some in events]

    with rig.failing():
        rig.site.advance(seconds=90)
        rig.eventually(lambda: all(added()), "the clocks run out")
    assert added() == list(due.values()), added()
    rig.do(bo, "forfeit", prompt)
    return rig.findings()


@scenario()
def tournament(rig):
    players = rig.players(3)
    terms = {"name": "Cup", "rules": RULES, "format": "knockout", "turn_seconds": 3600}

    def play_on():
        now = rig.read(path)
        for pairing in now["rounds"][-1] if now["rounds"] else ():
            if pairing["game"] and not pairing["decided"]:
                game = rig.ask(None, "GET", f"/v1/games/{pairing['game']}", refusals=["not_found"])
                if game.get("turn"):
                    rig.do(game["turn"]["player"], "roll", game)
                    rig.do(game["turn"]["player"], "forfeit", game)
        return now["status"] == "finished" and now

    with rig.failing():
        path = "/v1/tournaments/" + rig.ask(players[0], "POST", "/v1/tournaments", terms)["id"]
        for player in players:
            rig.ask(player, "POST", f"{path}/join")
        rig.ask(players[0], "POST", f"{path}/start")
        ended = rig.eventually(play_on, "the tournament's end")
    paired = {one["game"] for pairings in ended["rounds"] for one in pairings if one["game"]}
    assert (ended["ending"], len(paired)) == ("complete", 2), ended
    assert {game["id"] for player in players for game in rig.games_of(player)} == paired
    return rig.findings()


@scenario()
def voids(rig):
    ana, bo = rig.players(2)
    game = rig.play_out(rig.duel(ana, bo))
    rig.site.settle()
    with rig.failing():
        about = {"player": bo, "kind": "cheating", "game": game["id"], "text": "Too lucky"}
        report = rig.ask(ana, "POST", "/v1/reports", about)["id"]
        rig.act(f"games/{game['id']}/void")
        rig.act(f"games/{game['id']}/unvoid")
        rig.act(f"games/{game['id']}/void", player=bo)
        rig.act(f"reports/{report}/close")
    assert rig.site.visitor.rank(ana, RULES)
    assert not rig.site.visitor.rank(bo, RULES)
    assert rig.read("/v1/admin/reports?status=open")["items"] == []
    return rig.findings()


@scenario()
def bans(rig):
    ana, bo, cy = rig.players(3)
    rig.play_out(rig.duel(bo, cy))
    cut = [rig.duel(ana, bo), rig.duel(ana, cy)]
    for game in cut:
        rig.hand_over(game)
    rig.site.settle()
    with rig.failing():
        rig.act(f"players/{ana}/rename", name=(name := rig.name()))
        rig.act(f"players/{bo}/ban")
        rig.ask(cy, "DELETE", "/v1/me", refusals=["unauthenticated"])
    visitor = rig.site.visitor
    shown = [visitor.read(f"/v1/players/{player}") for player in (ana, bo, cy)]
    assert [one["state"] for one in shown] == ["active", "banned", "erased"], shown
    assert shown[0]["name"] == name
    assert (visitor.rank(bo, RULES), visitor.rank(cy, RULES)) == (None, None)
    for game in cut:
        ends = [event["type"] for event in visitor.events(game["id"])[game["version"] :]]
        assert ends == ["PlayerRemoved", "GameFinished"], ends
    return rig.findings()


@scenario()
def months(rig):
    ana, bo = rig.players(2)
    game = rig.play_out(rig.duel(ana, bo))
    month = rig.site.visitor.events(game["id"])[-1]["at"][:7]
    rig.site.settle()
    with rig.failing():
        rig.site.advance(days=40, outage=True)
        rig.act(f"games/{game['id']}/void", player=bo)
    rows = rig.read(f"/v1/rankings/{RULES}/{month}?players={ana},{bo}")["items"]
    assert [row["player"]["id"] for row in rows] == [ana], rows
    actions = rig.read("/v1/admin/actions?limit=100")["items"]
    closed = [one["target"] for one in actions if one["type"] == "close_month"]
    assert closed.count(month) == 1, (month, closed)
    return rig.findings()


@scenario("--sleep-after", 60)
def sleep(rig):
    ana, bo = rig.players(2)
    [idle] = rig.players(1, guests=True)
    game = rig.do(ana, "roll", rig.do(ana, "start", rules=RULES))
    sent = rig.do(ana, "challenge", rules=RULES, opponents=[bo])
    with rig.failing():
        rig.site.advance(days=91, outage=True)
        assert rig.read(f"/v1/games/{game['id']}") == game
        rig.repeat(game, 1)
        rig.play_out(game)
        rig.do(bo, "decline", sent)
    # A walk of the accounts that has failed begins again an hour later.
    rig.site.advance(hours=2, outage=True)
    assert rig.site.visitor.get(f"/v1/players/{idle}").status_code == 404
    return rig.findings()


@scenario("mail")
def mail(rig):
    [guest] = rig.players(1, guests=True)
    mailbox, name = rig.site.mailbox, rig.name()
    address = f"{name.replace(' ', '.').lower()}@example.com"
    form = {"name": name, "email": address, "password": "five of a kind"}
    with rig.failing():
        # If the first reply was lost, the account is there already.
        rig.ask(guest, "POST", "/v1/players", form, ["name_taken", "email_taken"])
        rig.ask(None, "POST", "/v1/password-resets", {"login": address})
    assert rig.site.visitor.read(f"/v1/players/{guest}")["name"] == name
    # A gateway that dies before its first try has sent nothing, and the player asks again.
    rig.ask(None, "POST", "/v1/password-resets", {"login": address})
    rig.site.settle()
    code = [one for one in mailbox.letters if "/#/reset/" in one.get_content()][-1].get_content()
    reset = {"code": re.search(r"/#/reset/(\S+)", code)[1], "password": "a large straight"}
    assert rig.ask(None, "POST", "/v1/password-resets/confirm", reset)["player"]["id"] == guest
    return rig.findings()


@scenario("webhook")
def webhooks(rig):
    ana, bo = rig.players(2)
    receiver = rig.site.receiver
    with rig.failing():
        game = rig.play_out(rig.duel(ana, bo))
    due = ["ChallengeSent", "GameFinished", "GameStarted", "TurnBegan", "TurnBegan"]

    def told():
        return sorted(one["type"] for one in receiver.events(game=game["id"]))

    rig.eventually(lambda: len(told()) >= len(due), "every webhook")
    assert told() == due, told()
    return rig.findings()


@scenario()
def imports(rig):
    name, players, results = rig.name(), rig.folder / "players.csv", rig.folder / "results.csv"
    players.write_text(f"name,joined\n{name},2019-05-01\n")
    rows = (f"{name},{RULES},{score},2020-01-15" for score in (11, 17, 17))
    results.write_text("\n".join(["player,rules,score,finished", *rows]))
    with rig.failing():
        rig.site.operate("import", "players", players)
        rig.site.operate("import", "results", results)
    [found] = rig.read(f"/v1/players?name={name}")["items"]
    assert (found["stats"][RULES]["games"], found["stats"][RULES]["best"]) == (3, 17), found
    assert rig.site.visitor.rank(found["id"], RULES, "2020-01")["score"] == 17
    return rig.findings()


@scenario("--sleep-after", 1)
def recovery(rig):
    ana, bo = rig.players(2)
    rig.play_out(rig.duel(ana, bo))
    asleep = rig.do(ana, "roll", rig.do(ana, "start", rules=RULES))
    rig.hand_over(asleep)
    rig.site.advance(seconds=2, outage=True)
    with rig.failing(only="operator"):
        rig.site.operate("reseed")
        rig.site.operate("rebuild", "boards")
    assert rig.read(f"/v1/games/{asleep['id']}")["commitment"] != asleep["commitment"]
    rig.do(ana, "forfeit", asleep)
    rig.site.settle()
    assert rig.site.visitor.rank(bo, RULES)
    return rig.findings()


@scenario("--sleep-after", 1)
def backups(rig):
    ana, bo = rig.players(2)
    site, folder, copy = rig.site, rig.folder / "backups", ("--data", rig.folder / "restored")
    rig.play_out(rig.duel(ana, bo))
    site.operate("backup", "--into", folder)
    rig.play_out(rig.duel(ana, bo))
    asleep = rig.do(ana, "start", rules=RULES)
    site.advance(seconds=2, outage=True)
    saved = site.operate("audit", "--save", rig.folder / "fingerprint.json")
    with rig.failing(only="operator"):
        site.operate("backup", "--into", folder, "--keep", 1)
        try:
            site.operate("restore", folder, store=copy)
        except StoreError as error:
            # Only the reply to its last write was lost. The audit shows that the copy is whole.
            assert "a restore needs an empty one" in str(error)
    audit = site.operate("audit", "--against", rig.folder / "fingerprint.json", store=copy)
    assert audit["games"] == saved["games"], audit
    rig.do(ana, "forfeit", asleep)
    return rig.findings()


def _migrated(rig, fixture):
    async def migrating():
        settings = StoreSettings(server.url, archive_url=archive)
        async with open_store(settings, allow_older=True) as store:
            await migrate(store)

    with RedisServer(rig.folder / "redis") as server:
        stores.load(fixture, server.url)
        archive = stores.archive_of(fixture, rig.folder)
        with rig.failing(only="operator"):
            rig.site.repeating(lambda: rig.site.run(rig.site.as_operator(migrating())))
        flags = ("--redis-url", server.url, "--archive-url", archive)
        with FailingSite(rig.folder, *flags, only=("game", "ranking")) as site:
            site.settle()
            site.operate("audit", "--against", stores.FOLDER / fixture / "fingerprint.json")
    return []


@scenario()
def format_1(rig):
    return _migrated(rig, "format-1")


@scenario()
def format_2(rig):
    return _migrated(rig, "format-2")
