"""One player or address cannot take the room that others need, and a full store recovers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fivefold.features.games import keys, solos, uptime
from fivefold.features.games.commands import Decline, Forfeit, Roll
from fivefold.runtime.tasks import outcomes
from fivefold.store.keys import rate
from fivefold.store.server import NEARLY_FULL
from fivefold_game.service import sending_with_stand_in
from fivefold_gateway.holdings import Holdings
from fivefold_gateway.limits import hashed
from fivefold_gateway.solo_limit import MAX_OPEN
from fivefold_ops.embedded.folder import Folder
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import PASSWORD, Player, Visitor, ok, play_out, refused
from tests.support.processes import fivefold_json
from tests.support.provider import Provider
from tests.support.redis_server import connect
from tests.support.waiting import until

LIMITED = (429, "rate_limited")
LIMITS = ("--rate-limits", "on", "--rates", "commands=100000/10")


def start_many(player, count):
    """The replies to starts that are all sent at once."""
    with player.socket(max_queue=None) as socket:
        socket.ask("auth", token=player.token)
        for number in range(count):
            socket.send(id=str(number), type="start", rules="general", key=str(number))
        return [socket.receive() for _ in range(count)]


def fill_to(store, share):
    store.config_set("maxmemory", int(store.info("memory")["used_memory"] / share))


@pytest.mark.slow
def test_a_player_has_a_thousand_open_solo_games_at_most(guest, new_site):
    url = new_site(*LIMITS).url
    ann, bob = guest(url), guest(url)
    replies = start_many(ann, MAX_OPEN + 20)
    games = {reply["id"]: reply["game"] for reply in replies if reply["ok"]}
    assert len(games) == MAX_OPEN
    reply = ann.send_command("/v1/games", rules="general")
    assert refused(reply) == LIMITED
    assert "1,000 open solo games" in reply.text
    assert ok(ann.send_command("/v1/games", "7", rules="general")) == games["7"]
    assert ann.challenge(bob)
    assert bob.start()

    ann.do("forfeit", games["7"])
    with ThreadPoolExecutor() as threads:
        raced = threads.map(lambda _: ann.send_command("/v1/games", rules="general"), range(5))
        assert sorted(reply.status_code for reply in raced) == [201, 429, 429, 429, 429]
    assert refused(ann.try_to("rematch", games["7"])) == LIMITED


@pytest.mark.slow
def test_the_address_that_took_most_is_refused_first(new_site):
    site = new_site(*LIMITS, "--trusted-proxies", "127.0.0.1")
    url, store = site.url, connect(site.redis_url)

    def guest_at(address):
        with Visitor(url) as nobody:
            session = ok(nobody.post("/v1/guests", headers={"X-Forwarded-For": address}))
        player = Player(url, session)
        player.headers["X-Forwarded-For"] = address
        return player

    with guest_at("198.51.100.1") as hog, guest_at("198.51.100.1") as twin:
        games = [hog.start() for _ in range(600)]
        store.setrange("ballast", 20 * 2**20, "x")
        fill_to(store, NEARLY_FULL - 0.04)
        until(lambda: twin.send_command("/v1/games", rules="general").status_code == 429)
        terms = {"rules": "general", "turn_seconds": 30}
        for reply in (
            twin.post("/v1/guests"),
            twin.try_to_challenge(hog),
            twin.post("/v1/invitations", json=terms),
            twin.put("/v1/me/search", json=terms),
        ):
            assert refused(reply) == LIMITED
            assert "your address" in reply.text
        assert play_out(games[0], hog)["status"] == "finished"
        # Whoever moves counts toward the address that the move comes from.
        with guest_at("198.51.100.2") as other, guest_at("198.51.100.3") as pupil:
            own, duel = other.start(), other.do("accept", pupil.challenge(other))
            hog.headers["X-Forwarded-For"] = pupil.headers["X-Forwarded-For"] = "198.51.100.4"
            for game in games[3:]:
                hog.try_to("roll", game)
            until(lambda: "your address" in hog.try_to("hold", games[3], positions=[]).text)
            assert play_out(duel, pupil, other)["status"] == "finished"
            assert play_out(own, other)["status"] == "finished"
        for game in games[3:]:
            assert hog.do("forfeit", game)["status"] == "finished"
        # The store is as short as it was, but what has ended no longer counts.
        fill_to(store, NEARLY_FULL - 0.04)
        until(lambda: hog.try_to("roll", games[1]).is_success)
        until(lambda: hog.try_to("hold", games[1], positions=[]).is_success)
        until(lambda: twin.send_command("/v1/games", rules="general").is_success)


def test_only_what_was_made_counts_and_anonymous_id_tokens_make_guests(guest, new_site):
    with Provider() as provider:
        site = new_site(*LIMITS[:-1], "guests=2/600", *provider.flags)
        url, store, ann = site.url, connect(site.redis_url), guest(site.url).register()

        def held():
            return store.zcard(rate("held", hashed("127.0.0.1")))

        def anonymous(subject):
            token = provider.signed(sub=subject, is_anonymous=True)
            with Visitor(url) as visitor:
                return visitor.post("/v1/sessions/external", json={"token": token})

        terms = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 600}
        for _ in range(2):
            ok(ann.send_command("/v1/games", "same", rules="general"))
            ok(ann.send_command("/v1/invitations", "same", rules="general"))
            cup = (
                f"/v1/tournaments/{ok(ann.send_command('/v1/tournaments', 'same', **terms))['id']}"
            )
            ok(ann.post(f"{cup}/join"))
            ok(anonymous("first"))
        assert held() == 6

        taken = {"name": ann.read("/v1/me")["name"], "email": "b@example.org", "password": PASSWORD}
        assert refused(ann.post("/v1/players", json=taken))[1] == "name_taken"
        assert refused(anonymous("second")) == LIMITED
        assert held() == 6


def test_ended_games_do_not_pile_up_in_an_address_s_count(redis_url):
    with Dealer(redis_url, partitions=1) as dealer:
        held, game = Holdings(dealer.store, "held"), dealer.start(dealer.player())
        for thing in (game, *(f"{number:020}" for number in range(200))):
            dealer.run(held.add("here", [thing], most=1000))
        assert dealer.ask("ZCARD", rate("held", hashed("here"))) <= 32
        assert dealer.run(held.add("here", [], most=1)) == (False, False)
        assert dealer.run(held.add("here", [game], most=0)) == (False, True)


@pytest.mark.slow
def test_a_full_store_ends_what_it_is_asked_to_and_recovers(run, guest, tmp_path):
    up = run("up", "--bots", "off")
    url, data = up.url, ("--data", tmp_path / "data")
    store = connect(Folder(tmp_path / "data").url())
    hog, ann, bob, cheat = guest(url), guest(url).register(), guest(url), guest(url)
    solo, offer, duel = ann.start(), ann.challenge(bob), cheat.do("accept", ann.challenge(cheat))
    link = ok(ann.post("/v1/invitations", json={"rules": "general"}))
    terms = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 600}
    cup = f"/v1/tournaments/{ok(ann.post('/v1/tournaments', json=terms))['id']}"
    ok(bob.post(f"{cup}/join"))
    ok(bob.put("/v1/me/search", json={"rules": "general", "turn_seconds": 30}))
    start_many(hog, 1000)
    expiring = bob.challenge(cheat), bob.challenge(ann, expires_in=1)

    store.config_set("maxmemory", 1)
    assert "memory is full" in ann.try_to("roll", solo).text
    assert ann.do("forfeit", solo)["status"] == "finished"
    # As after a restart: a full Redis lets nobody subscribe again.
    store.client_kill_filter(_type="pubsub")
    until(lambda: sum(line["event"] == "lost the store" for line in up.log()) >= 2)
    until(lambda: "memory is full" in bob.try_to("accept", offer).text)
    assert bob.do("decline", offer)["status"] == "declined"
    ok(ann.delete(f"/v1/invitations/{link['id']}"))
    assert ok(bob.delete("/v1/me/search"))["status"] == "idle"
    assert ok(bob.post(f"{cup}/leave"))["entrants"] == 0
    assert ok(ann.post(f"{cup}/cancel"))["status"] == "cancelled"
    with Operator(url, data) as admin:
        admin.do("ban", "players", cheat.id)
    until(lambda: ann.read(f"/v1/games/{duel['id']}")["unrated"])
    until(
        lambda: {ann.read(f"/v1/games/{one['id']}")["status"] for one in expiring} == {"declined"}
    )

    # The way out that `status` names.
    [warning] = [one for one in fivefold_json("status", *data)["warnings"] if "memory" in one]
    assert "`fivefold games --holders`" in warning
    holder = hog.id
    holders = fivefold_json("games", "--holders", *data)["items"]
    assert holders == [{"player": holder, "open_solo_games": 1000}]
    fivefold_json("player", "erase", holder, "--yes", *data)
    for gone in (keys.ANY_GAME, "*:solos", "*:active:*", "*:ended:*", "*:mailbox"):
        until(lambda gone=gone: not store.keys(gone), 60, f"{gone} to leave")
    store.config_set("maxmemory", 0)
    assert fivefold_json("audit", *data)["ok"]


def test_a_forfeit_is_not_refused_with_the_moves_that_it_was_queued_beside(redis_url):
    with Dealer(redis_url, partitions=1) as dealer:
        ann = dealer.player()
        games = [dealer.start(ann) for _ in range(3)]

        async def send():
            async with sending_with_stand_in(dealer.store) as sender:
                connect(redis_url).config_set("maxmemory", 1)
                return await outcomes(
                    sender.ask(keys.partition_of(game), game, ann, command, "key")
                    for game, command in zip(games, (Roll(), Forfeit(), Roll()), strict=True)
                )

        before, forfeit, after = dealer.run(send())
        assert (before.code, after.code) == ("unavailable", "unavailable")
        assert b'"finished"' in forfeit
        assert dealer.run(solos.count(dealer.store, ann)) == 2


def test_what_a_full_store_takes_does_not_end_an_outage_of_the_clocks(redis_url):
    with Dealer(redis_url, partitions=1) as dealer:
        ann, home = dealer.player(), keys.PARTITIONS[0]
        game, offer = dealer.start(ann), dealer.start(ann, dealer.player())
        dealer.ask("HSET", home.uptime, uptime.SEEN, 1)
        dealer.send(game, ann, Forfeit())
        dealer.send(offer, ann, Decline())
        assert dealer.run(uptime.read(dealer.store, home)).seen == 1
