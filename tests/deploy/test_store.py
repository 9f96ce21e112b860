"""The store of the compose file and that of the manifests, run with their own arguments."""

import re

import pytest

from fivefold_ops.embedded.program import TESTED_VERSION
from fivefold_ops.embedded.server import SETTINGS
from tests.deploy.files import compose, manifests_of, store_settings
from tests.deploy.rehearsal import Store
from tests.support.redis_server import connect
from tests.support.tools import ROOT
from tests.support.waiting import until

# How the embedded store is reached, and how much it says.
EMBEDDED_ONLY = {"port", "unixsocketperm", "loglevel"}


def from_compose(password):
    store = compose(STORE_PASSWORD=password)["services"]["store"]
    return store["command"], store["environment"], ["sh", "-c", store["healthcheck"]["test"][1]]


def from_kubernetes(password):
    [store] = manifests_of("StatefulSet")["store"]["spec"]["template"]["spec"]["containers"]
    [secret] = store["env"]
    args = [word.replace(f"$({secret['name']})", password) for word in store["args"]]
    return args, {secret["name"]: password}, store["readinessProbe"]["exec"]["command"]


@pytest.mark.parametrize("source", [from_compose, from_kubernetes])
def test_it_has_the_settings_of_the_embedded_store(source):
    given = store_settings(source("")[0])
    shared = {name: value for name, value in SETTINGS.items() if name not in EMBEDDED_ONLY}
    assert {name: given.get(name) for name in shared} == shared


@pytest.mark.parametrize(
    ("source", "password"), [(from_compose, ""), (from_compose, "5a"), (from_kubernetes, "5a")]
)
def test_it_is_healthy_only_while_it_takes_commands(source, password, tmp_path):
    with Store(tmp_path, *source(password)) as store:
        until(store.is_healthy)
        with connect(f"redis://:{password}@127.0.0.1:{store.port}") as redis:
            assert redis.config_get("appendfsync") == {"appendfsync": "always"}
            assert redis.config_get("requirepass") == {"requirepass": password}
            redis.config_set("requirepass", "another")
        assert not store.is_healthy()


def test_the_images_are_the_versions_that_the_tests_run():
    services = compose()["services"]
    [store] = manifests_of("StatefulSet")["store"]["spec"]["template"]["spec"]["containers"]
    assert {services["store"]["image"], store["image"]} == {f"redis:{TESTED_VERSION}"}
    tools = dict(re.findall(r"'([a-z-]+)==([\d.]+)'", (ROOT / ".ci" / "tools").read_text()))
    assert services["proxy"]["image"] == f"caddy:{tools['caddy']}"
    bases = re.findall(r"^FROM (\S+)", (ROOT / "deploy" / "Dockerfile").read_text(), re.MULTILINE)
    assert set(bases) == {f"python:{tools['python']}-slim"}
