"""The PostgreSQL of the compose file and that of the manifests, run with their own script."""

import re
from pathlib import Path

import pytest

from tests.deploy.files import compose, manifests_of
from tests.deploy.rehearsal import Archive
from tests.support.postgres import run_sql
from tests.support.tools import ROOT
from tests.support.waiting import until

IMAGES_VOLUME = "/var/lib/postgresql"


def in_kubernetes():
    [only] = manifests_of("StatefulSet")["archive"]["spec"]["template"]["spec"]["containers"]
    return only


def from_compose(password):
    return Archive.of_compose(compose(ARCHIVE_PASSWORD=password)["services"]["archive"])


def from_kubernetes(password):
    one = in_kubernetes()
    variables = {variable["name"]: variable.get("value", password) for variable in one["env"]}
    check = one["readinessProbe"]["exec"]["command"]
    return Archive([*one["command"], *one["args"]], variables, check)


@pytest.mark.parametrize(("source", "password"), [(from_compose, ""), (from_kubernetes, "6b")])
def test_it_keeps_its_data_through_a_crash_and_takes_a_new_password(source, password):
    with source(password) as archive:
        until(archive.is_healthy, 90)
        url = f"postgresql://fivefold:{{}}@127.0.0.1:{archive.port}/fivefold"
        run_sql(url.format(password), "CREATE TABLE kept AS SELECT 5")
        assert run_sql(url.format(password), "SHOW is_superuser") == [("off",)]

        archive.kill()
        # As Kubernetes may leave it, for the sake of fsGroup.
        Path(archive.variables["PGDATA"]).chmod(0o2770)
        archive.variables["PGPASSWORD"] = "7c"
        until(archive.start().is_healthy, 90)
        assert run_sql(url.format("7c"), "SELECT * FROM kept") == [(5,)]
        assert not archive.passes_check(PGPASSWORD=password)
        assert archive.stop() == 0


def test_both_run_one_script_in_the_version_that_the_tests_run():
    service, container = compose()["services"]["archive"], in_kubernetes()
    version = re.search(r"postgresql==([\d.]+)", (ROOT / ".ci" / "tools").read_text())[1]
    assert {service["image"], container["image"]} == {f"postgres:{version}"}
    assert [word.replace("$$", "$") for word in service["command"]] == container["args"]


def test_its_data_is_on_a_volume_of_its_own():
    service, container = compose()["services"]["archive"], in_kubernetes()
    [volume] = service["volumes"]
    assert (volume["source"], volume["target"]) == ("archive", IMAGES_VOLUME)
    assert {"name": "data", "mountPath": IMAGES_VOLUME} in container["volumeMounts"]
    assert {"name": "PGDATA", "value": service["environment"]["PGDATA"]} in container["env"]
    assert service["environment"]["PGDATA"].startswith(f"{IMAGES_VOLUME}/")


def test_it_has_more_shared_memory_than_a_containers_own():
    assert int(compose()["services"]["archive"]["shm_size"]) == 256 * 2**20
    assert {"name": "shm", "mountPath": "/dev/shm"} in in_kubernetes()["volumeMounts"]
