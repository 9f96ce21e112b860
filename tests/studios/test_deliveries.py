import pytest
from msgspec.structs import replace

from fivefold.features.deliveries import messages, outbox
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.features.games.commands import Decline
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import secret_hash
from fivefold_delivery.reminders import waiting_for
from fivefold_ops.embedded.folder import Folder
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import PASSWORD, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json
from tests.support.receiver import Receiver
from tests.support.site import Site
from tests.support.waiting import until


@pytest.fixture
def still(new_site, mailbox):
    """A site whose time stands still, so that nothing is tried again until the test asks."""
    site = new_site(*mailbox.flags)
    with Operator(site.url, site.store) as site.admin, site.time.stopped():
        yield site


def waiting(studio, receiver):
    listed = studio.admin.read("/v1/admin/webhooks")["items"]
    return next(one["waiting"] for one in listed if one["id"] == receiver.id)


def remove(studio, *receivers):
    for receiver in receivers:
        studio.admin.do("remove", "webhooks", receiver.id)


def test_a_webhook_gets_what_follows_and_a_hanging_one_holds_up_no_other(studio, guest):
    ann, bob = guest(), guest()
    ann.do("forfeit", ann.start())
    with Receiver(studio.store) as stuck, Receiver(studio.store) as prompt:
        stuck.awake.clear()
        game = play_out(ann.challenge(bob), ann, bob)["id"]
        studio.admin.do("void", "games", game)
        until(lambda: len(prompt.events()) == 32)
        kinds = [one["type"] for one in prompt.events(game=game) if one["type"] != "TurnBegan"]
        assert sorted(kinds) == ["ChallengeSent", "GameFinished", "GameStarted", "GameVoided"]
        assert len(prompt.events("TurnBegan", game=game, player=bob.id)) == 14
        assert (stuck.events(), waiting(studio, stuck) > 0) == ([], True)
        assert fivefold_json("webhook", "test", prompt.id, *studio.store)["failure"] is None
        remove(studio, stuck, prompt)


def test_a_pairing_and_an_expiry_are_sent_as_what_they_are(still, guest):
    ann, bob = guest(url=still.url), guest(url=still.url)
    with Receiver(still.store) as receiver:
        terms = {"rules": "general", "opponents": [bob.id], "expires_in": 5}
        expired = ok(ann.send_command("/v1/challenges", **terms))["id"]
        for player in (ann, bob):
            ok(player.put("/v1/me/search", json={"rules": "general", "turn_seconds": 30}))
        still.settle()
        paired = ann.read("/v1/me/search")["game"]
        still.advance(seconds=6)

        def types(game):
            return sorted(one["type"] for one in receiver.events(game=game))

        assert types(expired) == ["ChallengeExpired", "ChallengeSent"]
        assert types(paired) == ["GameStarted", "PlayersPaired", "TurnBegan"]
        assert receiver.events("PlayersPaired", origin="pool", tournament=None)


def test_a_player_s_changes_are_sent_without_a_name_and_after_a_restore_too(still, guest, tmp_path):
    def states():
        return sorted(one["data"]["state"] for one in receiver.events(player=ann.id))

    with Receiver(still.store, "--events", "PlayerChanged") as receiver:
        ann = guest(url=still.url).register("Annabel")
        still.admin.do("ban", "players", ann.id)
        still.settle()
        assert states() == ["active", "banned"]
        still.json("backup", tmp_path / "backup")
        restore = ("restore", tmp_path / "backup", "--resume-deliveries")
        fivefold_json(*restore, "--data", tmp_path / "data")
        with Site(tmp_path) as restored:
            restored.json("player", "erase", ann.id, "--reason", "A test", "--yes")
            restored.settle()
        assert states() == ["active", "banned", "erased"]
        assert "Annabel" not in str(receiver.tries)


def test_a_redirect_is_a_failure_and_is_tried_again_under_its_id(still, guest):
    with Receiver(still.store, "--events", "game_finished") as receiver:
        receiver.status, ann = 307, guest(url=still.url)
        game = ann.do("forfeit", ann.start())["id"]
        still.settle()
        [tried] = still.admin.read(f"/v1/admin/webhooks/{receiver.id}/deliveries")["recent"]
        assert "redirects are not followed" in tried["failure"]
        receiver.status = 200
        still.json("webhook", "retry", receiver.id)
        still.settle()
        [event] = receiver.events("GameFinished", game=game)
        assert receiver.tries == {tried["id"]: [event, event]}


@pytest.mark.parametrize("url", ["ftp://a.example", "a.example", "http://", "http://a:99999"])
def test_only_a_web_address_is_taken(studio, url):
    assert (
        refused(studio.admin.post("/v1/admin/webhooks", json={"url": url, "reason": "r"}))[0] == 400
    )


def test_a_rebuild_and_a_restore_send_no_history_again(redis_url, new_site, tmp_path):
    store, data = ("--redis-url", redis_url), ("--data", tmp_path / "data")
    with Dealer(redis_url) as dealer, Receiver(store) as receiver:
        dealer.play(ann := dealer.player(), bob := dealer.player(), at="2026-01-05")
        site = new_site(*store)
        site.settle()
        assert receiver.events("MonthClosed", period="2026-01")
        assert len(receiver.events()) == 32
        assert dealer.run(outbox.counts(dealer.store, receiver.id)) == (0, 0)
        site.json("rebuild")
        site.settle()
        site.stop()
        unsent = dealer.start(ann, bob)
        fivefold_json("backup", tmp_path / "backup", *store)
        restored = fivefold_json("restore", tmp_path / "backup", "--resume-deliveries", *data)
        assert restored["deliveries_paused"] is False
        with Site(tmp_path) as site:
            site.settle()
            assert receiver.events("ChallengeSent", game=unsent)
            assert site.json("webhook", "test", receiver.id)
        assert list(map(len, receiver.tries.values())) == [1] * 34


@pytest.mark.slow
def test_a_month_and_a_void_that_a_restore_makes_again_keep_their_ids(redis_url, run, tmp_path):
    store, restored = ("--redis-url", redis_url), ("--data", tmp_path / "data")
    events = ("--events", "MonthClosed,GameVoided,GameUnvoided,ChallengeDeclined")
    with Dealer(redis_url) as dealer, Receiver(store, *events) as receiver:
        game = dealer.play(ann := dealer.player(), bob := dealer.player(), at="2026-01-05").id
        fivefold_json("backup", tmp_path / "older", *store)
        services = [run(name, *store) for name in ("delivery", "ranking")]
        fivefold_json("void", game, "--reason", "A test", *store)
        dealer.send(declined := dealer.start(ann, bob), bob, Decline())
        receiver.gets("ChallengeDeclined", game=declined)
        until(lambda: len(receiver.events()) == 3)
        fivefold_json("backup", tmp_path / "newer", *store)
        assert [service.stop() for service in services] == [0, 0]
        fivefold_json("restore", tmp_path / "older", *restored)
        fivefold_json("reapply", tmp_path / "newer", *restored)
        fivefold_json("webhook", "resume", *restored)
        run("up", "--delivery", "on", "--bots", "off")
        until(lambda: sum(map(len, receiver.tries.values())) >= 5)
        assert len(receiver.tries) == 3
        fivefold_json("unvoid", game, "--reason", "A test", *restored)
        receiver.gets("GameUnvoided", game=game)


@pytest.mark.slow
def test_a_restore_under_running_services_sends_nothing_until_it_is_resumed(
    redis_url, run, tmp_path, mailbox
):
    store, trial = ("--redis-url", redis_url), ("--data", tmp_path / "data")
    flags = ("--delivery", "on", "--bots", "off", "--remind-after", 1)
    site = run("up", *flags, env=mailbox.env, wait=False)
    with Dealer(redis_url) as dealer, Receiver(store, "--events", "ChallengeSent") as receiver:
        asking = {"email_confirmed": True, "reminders": "en", "unsubscribe_code": "x"}
        ann = dealer.player("Ann", email="ann@example.org", **asking)
        dealer.now = "2026-01-05"
        game = dealer.start(dealer.player(), ann)
        for name, waiting in (
            (receiver.id, messages.webhook_message("Waiting", 0, {})),
            (outbox.MAIL, messages.mail_message("reminder", messages.Mail(ann, reminded_at=1), 0)),
        ):
            dealer.run(outbox.put_off(dealer.store, name, waiting, 0))
        fivefold_json("backup", tmp_path / "backup", *store)
        site.started()
        assert "fivefold webhook resume" in fivefold("restore", tmp_path / "backup", *trial).stdout

        def backlogs():
            return [one["waiting"] for one in fivefold_json("status", *trial)["receivers"]]

        with Dealer(Folder(tmp_path / "data").url()) as restored:
            later = outbox.keys_of(receiver.id).later
            until(lambda: restored.ask("ZCARD", later) == 2, what="the courier to put it back")
        assert (backlogs(), receiver.tries, mailbox.letters) == ([2, 1], {}, [])
        assert "fivefold webhook resume" in fivefold("status", *trial).stdout
        assert "paused" in fivefold("webhook", "test", receiver.id, *trial).stderr
        with Operator(site.url, trial) as admin, Operator(site.url, trial, "moderator") as other:
            path, body = "/v1/admin/webhooks/resume", {"reason": "It is real"}
            assert refused(other.post(path, json=body))[0] == 403
            assert ok(admin.post(path, json=body)) == {"resumed": True}
            assert fivefold_json("webhook", "resume", *trial) == {"resumed": False}
            latest = admin.actions()[0]
        assert (latest["type"], latest["operator"]) == ("resume_deliveries", admin.name)
        receiver.gets("ChallengeSent", game=game)
        receiver.gets("Waiting")
        assert game in mailbox.take("ann@example.org", "unsubscribe").get_content()
        assert "resume" not in fivefold("status", *trial).stdout


def test_an_outbox_backs_off_for_a_day_then_lists_and_is_bounded(redis_url):
    with Dealer(redis_url) as dealer:
        store, later, waits = dealer.store, outbox.keys_of("w").later, []
        dealer.run(outbox.put_off(store, "w", messages.webhook_message("A", 0, {}), 0))
        while found := dealer.ask("ZRANGE", later, 0, 0, "WITHSCORES"):
            message = messages.decode(found[0])
            waits.append(round((float(found[1]) - message.tried_at) / 1000))
            if message.tries == 9:
                # Its tries came early, so it is kept until the time for all of them has passed.
                assert waits.pop() > 86_400
                dealer.ask("DEL", later)
                dealer.run(
                    outbox.put_off(store, "w", message := replace(message, first_tried_at=1), 0)
                )
            dealer.run(outbox.settle(store, "w", message, Outcome("failed", "No.")))
        assert waits[1:] == [5, 15, 60, 300, 1800, 7200, 21_600, 86_400]
        assert [one.tries for one in dealer.run(outbox.deliveries(store, "w")).failed] == [10]
        assert dealer.run(outbox.retry(store, "w")) == 1
        dealer.run(outbox.push(store, "w", [message] * (outbox.MOST_WAITING - 1)))
        with pytest.raises(outbox.Full):
            dealer.run(outbox.push(store, "w", [message], "0", 0, 1))
        assert dealer.run(outbox.counts(store, "w")) == (outbox.MOST_WAITING, 0)


def test_one_reminder_lists_what_waits_and_one_click_stops_them(still, guest, mailbox):
    ann, bob = guest(url=still.url).register(), guest(url=still.url)
    assert refused(ann.put("/v1/me/reminders"))[0] == 400
    ok(
        ann.post(
            "/v1/email-confirmations/confirm", json={"code": mailbox.code(ann.email, "confirm")}
        )
    )
    games = [bob.challenge(ann), bob.do("accept", ann.challenge(bob))]
    others = [ann.start(), ann.challenge(bob)]
    still.advance(hours=1)
    ok(ann.put("/v1/me/reminders", json={"language": "BG"}))
    still.settle()
    letter = mailbox.take(ann.email, "unsubscribe")
    text = letter.get_content()
    assert [game["id"] in text for game in games + others] == [True, True, False, False]
    assert (letter["Subject"], ann.read("/v1/me")["reminders"]) == ("Ваш ред е във Fivefold", True)
    assert letter["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    link = letter["List-Unsubscribe"].strip("<>")
    assert (bob.get(link).status_code, ann.read("/v1/me")["reminders"]) == (302, True)
    assert refused(bob.post(link + "0"))[0] == 400
    ok(bob.post(link, data={"List-Unsubscribe": "One-Click"}))
    assert not ann.read("/v1/me")["reminders"]


def test_newer_solo_games_hide_no_duel_from_reminders(redis_url):
    with Dealer(redis_url) as dealer:
        ann, dealer.now = dealer.player(), "2026-01-05"
        duel, dealer.now = dealer.start(dealer.player(), ann), "2026-01-06"
        for _ in range(101):
            dealer.start(ann)
        dealer.project("lists")
        assert [one.game for one in dealer.run(waiting_for(dealer.store, ann, 0))] == [duel]


def mail_is(site, mailbox, reply, send):
    """Has the mail server give this reply to one mail, and returns the state of its outbox."""
    mailbox.reply = reply
    send()
    site.settle()
    mailbox.reply = "250 OK"
    return site.admin.read("/v1/admin/webhooks")["items"][-1]


def retry_mail(site):
    site.admin.do("retry", "webhooks", "mail")
    site.settle()


def test_a_further_try_of_a_link_leaves_the_earlier_one_working(still, guest, mailbox):
    ann = guest(url=still.url)
    assert mail_is(still, mailbox, "451 Later", ann.register)["waiting"] == 1
    retry_mail(still)
    codes = [mailbox.code(ann.email, "confirm") for _ in range(2)]
    for code in codes:
        ok(ann.post("/v1/email-confirmations/confirm", json={"code": code}))

    login = {"login": ann.name}
    mail_is(still, mailbox, "451 Later", lambda: ann.post("/v1/password-resets", json=login))
    retry_mail(still)
    first, second = (mailbox.code(ann.email, "reset") for _ in range(2))
    path, form = "/v1/password-resets/confirm", {"password": PASSWORD + "!"}
    assert refused(ann.post(path, json=form | {"code": codes[0]}))[0] == 400
    assert ok(ann.post(path, json=form | {"code": first}))["player"]["id"] == ann.id
    assert refused(ann.post(path, json=form | {"code": second}))[0] == 400


def test_a_new_link_ends_all_codes_of_the_old_one():
    first = Account("p", "Ann", 0, email="ann@example.org", reset=(secret_hash("a"), 1))
    tried = first.with_further_code("reset", secret_hash("b"))
    assert [tried.opens("reset", code) for code in "abc"] == [True, True, False]
    replaced = replace(tried, reset=(secret_hash("c"), 2))
    assert [replaced.opens("reset", code) for code in "abc"] == [False, False, True]
    assert not tried.with_password("new").opens("reset", "a")


def test_a_mail_that_gets_a_5xx_is_sent_again_only_on_request(still, guest, mailbox):
    ann = guest(url=still.url)
    mail = mail_is(still, mailbox, "554 No", ann.register)
    assert (mail["waiting"], mail["failed"]) == (0, 1)
    mailbox.take(ann.email, "confirm")
    retry_mail(still)
    mailbox.take(ann.email, "confirm")
