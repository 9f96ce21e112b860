"""A name that a moderator has taken away stays away."""

from tests.support.players import ok, refused


def test_a_renamed_player_cannot_take_the_name_or_a_look_alike_back(own_site, admin, guest):
    player = guest(own_site.url).register()

    def take(name):
        return player.put("/v1/me/name", json={"name": name})

    ok(take("Rude Paul"))
    admin.do("rename", "players", player.id, name="Player Nine")
    ok(take("Ruder Pete"))
    admin.do("rename", "players", player.id, name="Player Ten")
    ok(take("Polite Paul"))
    for name in ("Rude Paul", " rude  PAUL ", "Rude PauI", "Rud\u0435 P\u0430ul", "Ruder Pete"):
        assert refused(answer := take(name)) == (409, "name_taken"), name
        assert "moderator" in answer.json()["detail"]
    assert player.read("/v1/me")["name"] == "Polite Paul"

    admin.do("rename", "players", player.id, name="Rude Paul")
    ok(take("RUDE PAUL"))
    admin.do("erase", "players", player.id)
    assert admin.do("export", "players", player.id)["account"]["barred_names"] == []
