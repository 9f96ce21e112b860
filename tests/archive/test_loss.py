"""What is left when the archive is lost for good."""

import pytest

from fivefold.engine.plain import PlainAggregate
from fivefold.features.deliveries import outbox, webhooks
from fivefold.features.games import history
from fivefold.features.games.commands import Roll
from fivefold.features.games.state import fold
from fivefold.features.invitations import commands as invitations
from fivefold.features.invitations.events import Terms as DuelTerms
from fivefold.features.moderation.actions import by_server
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.commands import Create, Join
from fivefold.features.tournaments.events import Terms
from fivefold.features.tournaments.history import TOURNAMENT
from tests.ops.tampering import events_of
from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer


@pytest.fixture
def file(tmp_path):
    return tmp_path / "archive.sqlite3"


def test_a_backup_saves_what_redis_has_and_restores_to_a_sound_store(redis_url, file, tmp_path):
    store = ("--redis-url", redis_url, "--archive-url", f"sqlite:{file}")
    cup, kept, withdrawn = tournaments.id_for("ann", "cup"), "a" * 32, "b" * 32
    with Dealer(redis_url, partitions=2, archive_url=f"sqlite:{file}") as dealer:
        ann, bob = dealer.player("Ann"), dealer.player("Bob")
        lost = [dealer.play(ann, bob).id for _ in range(3)]
        paused, ending, duel = dealer.start(ann), dealer.start(ann), dealer.start(ann, bob)
        dice = dealer.send(paused, ann, Roll()).dice
        dealer.finish(duel, turns=2)
        for invitation in (kept, withdrawn):
            make = invitations.Make(DuelTerms("general", False, None), 3600)
            dealer.send_to_invitation(invitation, ann, make)
        for command in (Create(Terms("Cup", "general", "swiss", 600)), Join()):
            dealer.send_to(PlainAggregate(TOURNAMENT, dealer.store), cup, ann, command)
        dealer.project()
        dealer.archive()
        adding = webhooks.add(dealer.store, by_server(""), "http://127.0.0.1:1/", (), "key")
        hook = dealer.run(adding).id
        dealer.finish(ending)
        later, voided = dealer.play(ann, bob).id, dealer.play(bob).id
        dealer.send_to_invitation(withdrawn, ann, invitations.Withdraw())
        dealer.send_to(PlainAggregate(TOURNAMENT, dealer.store), cup, bob, Join())
    for game in (lost[0], voided):
        fivefold_json("void", game, "--reason", "Picked dice", *store)
    fivefold_json("backup", tmp_path / "whole", *store)
    whole = (tmp_path / "whole").read_bytes()
    file.unlink()

    warnings = fivefold_json("status", *store)["warnings"]
    assert any("does not exist" in one and "`fivefold backup` still" in one for one in warnings)
    for command in (["audit"], ["export", "--output", tmp_path / "games"]):
        error = fivefold_json(*command, *store, exits=2)["error"]
        assert "does not exist" in error
        assert "`fivefold backup` still saves" in error
    refusal = fivefold_json("backup", tmp_path / "whole", "--force", *store, exits=2)["error"]
    assert ("never replaces" in refusal, (tmp_path / "whole").read_bytes()) == (True, whole)
    assert "`fivefold backup`" not in refusal
    saved = fivefold_json("backup", tmp_path / "rest", *store, exits=1)
    assert (saved["games"], saved["invitations"], saved["accounts"]) == (5, 2, 2)
    assert "3 games, 0 invitations, 0 tournaments and 0 reports" in saved["lacks"]

    with RedisServer(tmp_path / "new") as server:
        new = ("--redis-url", server.url, "--archive-url", f"sqlite:{tmp_path / 'new.sqlite3'}")
        restored = fivefold("restore", tmp_path / "rest", *new)
        assert restored.returncode == 0, restored.stderr
        assert "lacks what was in the archive" in restored.stderr
        with Dealer(server.url, archive_url=new[-1]) as dealer:
            assert dealer.run(tournaments.read(dealer.store, cup)).players.keys() == {ann, bob}
            assert fold(paused, events_of(dealer, paused)).dice == dice
            # The webhook is still to be told of all that came after it.
            key = outbox.keys_of(hook).checkpoints
            told = sum(map(int, dealer.ask("HMGET", key, "0", "1")))
            assert sum(dealer.run(history.log_ends(dealer.store))) - told == 1 + 4 + 2
            dealer.finish(duel)
            dealer.project()
            assert dealer.stats(ann).games == 3
        report = fivefold_json("audit", *new)
        assert (report["games"], report["invitations"], report["tournaments"]) == (5, 2, 1)
        assert fivefold_json("history", later, *new)
        assert fivefold_json("export", "--output", tmp_path / "games", *new)["games"] == 4
        assert not fivefold_json("backup", tmp_path / "next", *new)["lacks"]
