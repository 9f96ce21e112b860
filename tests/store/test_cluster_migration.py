"""A Cluster that the release has played on, and the anchors that tell what it has lost."""

import pytest

from fivefold.engine.projections import GENERATIONS
from fivefold.store import keys
from tests.invitations.test_links import invite, listed
from tests.support import release
from tests.support.groups import Cluster
from tests.support.players import play_out
from tests.support.processes import fivefold_json
from tests.support.waiting import until

pytestmark = pytest.mark.slow

SOURCE_TAGS = {"a", "d", "e", "i", "q", "t", "p0", "p1", "p2", "p3"}


@pytest.fixture
def cluster(tmp_path):
    # A busy machine must not cause a failover.
    with Cluster(tmp_path / "cluster", failure_ms=20_000) as one:
        yield one


def anchored(cluster):
    return {tag.decode() for tag in cluster.primary_of(keys.META).ask("SMEMBERS", keys.ANCHORS)}


def start_release(run, cluster):
    old = run("up", "--redis-url", cluster.url, "--bots", "off", env=release.variables(2))
    until(lambda: cluster.primary_of(keys.META).ask("HEXISTS", keys.META, "anchored"))
    return old


def test_the_releases_cluster_opens_whole_and_outlives_the_loss_of_its_projections(
    cluster, run, guest
):
    store, old = ("--redis-url", cluster.url), start_release(run, cluster)
    ann = guest(old.url).register()
    finished, paused, link = play_out(ann.start(), ann), ann.do("roll", ann.start()), invite(ann)
    until(lambda: ann.rank(ann.id, "general"))
    old.stop()

    new = run("up", *store, "--bots", "off")
    ann.base_url = new.url
    assert "migrated the store" in new.log_text()
    for game in (finished, paused):
        assert ann.read(f"/v1/games/{game['id']}").items() >= game.items()
    assert listed(ann) == [link["id"]]
    play_out(paused, ann)
    until(lambda: ann.read("/v1/me")["stats"]["general"]["games"] == 2)
    until(lambda: anchored(cluster) >= SOURCE_TAGS)
    new.stop()
    report = fivefold_json("audit", *store)
    assert (report["ok"], report["games"], report["invitations"]) == (True, 2, 1)

    projections = cluster.primary_of(GENERATIONS)
    for key in (keys.META, *map(keys.anchor, anchored(cluster) - {keys.tag_of(GENERATIONS)})):
        if cluster.primary_of(key) is projections:
            cluster.move_slot(key)
    projections.ask("FLUSHALL")
    ann.base_url = run("up", *store, "--bots", "off").url
    until(lambda: ann.read("/v1/me")["stats"]["general"]["games"] == 2)
    assert fivefold_json("audit", *store)["ok"]


def test_the_releases_cluster_is_neither_saved_nor_migrated_if_it_has_lost_source_data(
    cluster, run, tmp_path
):
    start_release(run, cluster).stop()
    cluster.primary_of(tournaments := keys.anchor("t")).ask("DEL", tournaments)
    for command in (["backup", tmp_path / "backup"], ["game"]):
        refusal = fivefold_json(*command, "--redis-url", cluster.url, exits=2)
        assert "a part of its data" in refusal["error"]
