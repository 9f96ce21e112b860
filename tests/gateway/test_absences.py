from fivefold_gateway.accounts import absences
from tests.support.players import Player, ok
from tests.support.waiting import until


def test_short_clock_offers_go_unless_their_maker_is_on_some_gateway(
    redis_url, guest, new_site, monkeypatch
):
    monkeypatch.setattr(absences, "_GRACE_SECONDS", 0)
    url = new_site("--redis-url", redis_url).url
    other = new_site("--redis-url", redis_url, only=["gateway"]).url
    stayer, leaver, rival = guest(url), guest(url), guest(url)
    for player in (stayer, leaver):
        for seconds in (300, 301):
            player.challenge(rival, turn_seconds=seconds)
            ok(player.send_command("/v1/invitations", rules="general", turn_seconds=seconds))
    rival.challenge(leaver, turn_seconds=30)

    def clocks(player):
        lists = (player.read("/v1/me/invitations"), player.read("/v1/me/games", status="active"))
        return [sorted(one["turn_seconds"] for one in page["items"]) for page in lists]

    elsewhere = Player(other, stayer.session)
    with elsewhere.socket() as socket:
        assert socket.ask("auth", token=stayer.token)["ok"]
        ok(stayer.post("/v1/me/away"))
        ok(leaver.post("/v1/me/away"))
        until(lambda: clocks(leaver) == [[301], [30, 301]], what="the withdrawal")
        assert clocks(stayer) == [[300, 301], [300, 301]]
    elsewhere.close()
