"""deploy/kubernetes, as kustomize builds it."""

import copy
import re
import shutil

import kubernetes_validate
import pytest
import yaml
from kubernetes_validate.utils import ValidationError, latest_version

from fivefold_ops.site.folder import branding
from tests.deploy.files import (
    DEPLOY,
    SERVICES,
    listening_port,
    manifests,
    manifests_of,
    output_of,
    settings_of,
    variables_of,
)
from tests.support import site_folders

OLDEST = "1.30"


def pods():
    workloads = manifests_of("Deployment") | manifests_of("StatefulSet")
    return {name: one["spec"]["template"] for name, one in workloads.items()}


def container(name):
    [only] = pods()[name]["spec"]["containers"]
    return only


def selected(labels):
    return [
        name for name, pod in pods().items() if labels.items() <= pod["metadata"]["labels"].items()
    ]


@pytest.mark.parametrize("version", [OLDEST, latest_version()])
def test_every_manifest_fits_its_schema(version):
    assert set(pods()) == {"store", "archive", *SERVICES}
    for manifest in manifests():
        kubernetes_validate.validate(manifest, version, strict=True)


@pytest.mark.parametrize("mistake", [{"livenesProbe": {}}, {"ports": [{"containerPort": "80"}]}])
def test_the_schemas_catch_a_mistake(mistake):
    game = copy.deepcopy(manifests_of("Deployment")["game"])
    game["spec"]["template"]["spec"]["containers"][0] |= mistake
    with pytest.raises(ValidationError):
        kubernetes_validate.validate(game, OLDEST, strict=True)


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_probed_on_the_port_that_its_command_opens(name):
    one = container(name)
    settings = manifests_of("ConfigMap")[one["envFrom"][0]["configMapRef"]["name"]]["data"]
    assert set(settings) <= set().union(*map(variables_of, SERVICES))
    assert one["envFrom"][1] == {"secretRef": {"name": "secrets"}}
    assert one["args"][0] == name
    assert one["ports"] == [
        {"name": "http", "containerPort": listening_port(one["args"], settings)}
    ]
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert one[probe]["httpGet"] == {"path": "/healthz", "port": "http"}


@pytest.mark.parametrize("name", ["store", "archive", *SERVICES])
def test_a_pod_is_confined_and_sized(name):
    pod, one = pods()[name]["spec"], container(name)
    assert pod["securityContext"]["runAsNonRoot"]
    assert pod["securityContext"]["runAsUser"] > 0
    assert pod["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
    assert pod["enableServiceLinks"] is False
    assert one["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }
    assert set(one["resources"]["requests"]) == {"cpu", "memory"}
    assert "memory" in one["resources"]["limits"]
    data = "/var/lib/postgresql" if name == "archive" else "/data"
    assert data in [mount["mountPath"] for mount in one["volumeMounts"]]


@pytest.mark.parametrize("name", SERVICES)
def test_an_update_or_a_drain_leaves_a_service_running(name):
    deployment = manifests_of("Deployment")[name]["spec"]
    budget = manifests_of("PodDisruptionBudget")[name]["spec"]
    assert selected(deployment["selector"]["matchLabels"]) == [name]
    assert selected(budget["selector"]["matchLabels"]) == [name]
    assert 0 < budget["maxUnavailable"] < deployment["replicas"]
    assert deployment["strategy"]["rollingUpdate"]["maxUnavailable"] == 0


@pytest.mark.parametrize("name", ["gateway", "delivery"])
def test_a_site_folder_reaches_the_services_that_read_it(name, tmp_path):
    copied, root = shutil.copytree(DEPLOY / "kubernetes", tmp_path / "copy"), tmp_path / "pod"
    site_folders.write(copied / "site", site_folders.WHOLE)
    text = (copied / "kustomization.yaml").read_text()
    (copied / "kustomization.yaml").write_text(re.sub("# (?=- |  files)", "", text))
    built = list(yaml.safe_load_all(output_of("kustomize", "build", copied)))
    named = {(one["kind"], one["metadata"]["name"]): one for one in built}
    pod = named["Deployment", name]["spec"]["template"]["spec"]
    [only], volumes = pod["containers"], {one["name"]: one for one in pod["volumes"]}
    for mount in only["volumeMounts"]:
        if source := volumes[mount["name"]].get("configMap"):
            (folder := root / mount["mountPath"][1:]).mkdir(parents=True)
            for file, content in named["ConfigMap", source["name"]]["data"].items():
                (folder / file).write_text(content)
    settings = named["ConfigMap", only["envFrom"][0]["configMapRef"]["name"]]["data"]
    found = branding(root / settings["FIVEFOLD_SITE"][1:])
    assert (found.name, list(found.languages)) == (site_folders.NAME, ["en", "bg", "pl"])


def test_the_backup_job_is_set_up_like_a_service_and_writes_to_its_claim():
    pod = manifests_of("CronJob")["backup"]["spec"]["jobTemplate"]["spec"]["template"]
    [one], volumes = pod["spec"]["containers"], pod["spec"]["volumes"]
    for field in ("image", "envFrom", "securityContext"):
        assert one[field] == container("game")[field]
    admitted = manifests_of("NetworkPolicy")["fivefold"]["spec"]["podSelector"]["matchLabels"]
    assert admitted.items() <= pod["metadata"]["labels"].items()
    assert settings_of(one["args"])["into"].is_relative_to(one["volumeMounts"][0]["mountPath"])
    assert volumes[0]["name"] == one["volumeMounts"][0]["name"]
    assert volumes[0]["persistentVolumeClaim"]["claimName"] in manifests_of("PersistentVolumeClaim")


def test_every_address_leads_to_its_pods():
    addresses = set()
    for name, service in manifests_of("Service").items():
        [port], [opened] = service["spec"]["ports"], container(name)["ports"]
        assert selected(service["spec"]["selector"]) == [name]
        assert port["targetPort"] == opened["name"]
        addresses.add(f"{name}:{port['port']}")
    assert addresses == {"gateway:8000", "store:6379", "archive:5432"}
    assert re.search(r"http://(\S+)", " ".join(container("bot")["args"]))[1] in addresses


def test_other_namespaces_reach_the_http_ports_and_never_the_store():
    policy = manifests_of("NetworkPolicy")["fivefold"]["spec"]
    [outside] = [rule for rule in policy["ingress"] if "namespaceSelector" in rule["from"][0]]
    assert selected(policy["podSelector"]["matchLabels"]) == list(pods())
    assert {one["port"] for one in outside["ports"]} == {
        container(name)["ports"][0]["containerPort"] for name in SERVICES
    }


def test_the_ingress_has_every_route_but_those_for_the_cluster():
    from fivefold_gateway.http.app import _ROUTES

    [rule] = manifests_of("Ingress")["fivefold"]["spec"]["rules"]

    paths = rule["http"]["paths"]
    assert {one["backend"]["service"]["name"] for one in paths} == {"gateway"}
    routes = {route.path for router in _ROUTES for route in router.routes} | {"/v1/ws"}
    admin = {route for route in routes if route.startswith("/v1/admin/")}

    # Kubernetes compares a prefix by whole segments, and Traefik by letters.
    for boundary in ("/", ""):
        prefixes = tuple(one["path"] + boundary for one in paths if one["pathType"] != "Exact")
        exact = {one["path"] for one in paths}
        private = {one for one in routes if one not in exact and not one.startswith(prefixes)}
        assert private == {"/metrics", "/healthz", "/console", *admin}
