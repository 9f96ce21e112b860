"""deploy/prometheus and deploy/grafana. test_rehearsal.py checks them against running services."""

import re
import shutil
from pathlib import PurePath

import yaml

from tests.deploy import monitoring
from tests.deploy.files import DEPLOY, SERVICES, compose, listening_port, manifests_of, output_of

PROMETHEUS = DEPLOY / "prometheus"


def read(path):
    return yaml.safe_load(path.read_text())


def test_promtool_accepts_the_configurations_and_their_rules(tmp_path):
    # Debian builds promtool without Kubernetes discovery, so it is given the rest of that file.
    in_cluster = read(PROMETHEUS / "kubernetes.yml")
    del in_cluster["scrape_configs"][0]["kubernetes_sd_configs"]
    (tmp_path / "kubernetes.yml").write_text(yaml.safe_dump(in_cluster))
    shutil.copy(PROMETHEUS / "alerts.yml", tmp_path)
    files = (PROMETHEUS / "prometheus.yml", tmp_path / "kubernetes.yml")
    said = output_of("promtool", "check", "config", *files)
    assert said.count(f"{len(monitoring.alerts())} rules found") == len(files)


def test_every_alert_fires_when_it_should_and_not_before():
    output_of("promtool", "test", "rules", monitoring.ALERT_TESTS)
    expected = [
        one["labels"]
        for test in monitoring.alert_tests()
        for check in test["promql_expr_test"]
        for one in check["exp_samples"]
    ]
    fired = set(re.findall(r'alertname="(\w+)"', " ".join(expected)))
    assert fired == {rule["alert"] for rule in monitoring.alerts()}


def test_every_container_of_a_compose_service_is_scraped():
    services, expected = compose()["services"], {}
    for name in SERVICES:
        pool = services[f"{name}-pool"]
        assert pool["networks"]["default"]["aliases"] == [name]
        port = listening_port(pool["command"], pool["environment"])
        expected[f"fivefold-{name}"] = [{"names": [name], "type": "A", "port": port}]
    jobs = read(PROMETHEUS / "prometheus.yml")["scrape_configs"]
    assert {job["job_name"]: job["dns_sd_configs"] for job in jobs} == expected


def test_every_pod_of_a_kubernetes_service_is_scraped():
    [job] = read(PROMETHEUS / "kubernetes.yml")["scrape_configs"]
    [discovery] = job["kubernetes_sd_configs"]
    label, value = discovery["selectors"][0]["label"].split("=")
    for name, deployment in manifests_of("Deployment").items():
        pod = deployment["spec"]["template"]
        assert discovery["namespaces"]["names"] == [deployment["metadata"]["namespace"]]
        assert pod["metadata"]["labels"] == {label: value, "app.kubernetes.io/component": name}
        assert (
            pod["spec"]["containers"][0]["ports"][0]["name"] == job["relabel_configs"][0]["regex"]
        )


def test_grafana_finds_its_dashboard_and_prometheus():
    services = compose()["services"]
    mounts = {PurePath(one["source"]).name: one["target"] for one in services["grafana"]["volumes"]}
    [provider] = read(DEPLOY / "grafana" / "dashboards.yml")["providers"]
    [source] = read(DEPLOY / "grafana" / "datasources.yml")["datasources"]
    assert mounts["fivefold.json"] == f"{provider['options']['path']}/fivefold.json"
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"


def test_no_panel_covers_another():
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in monitoring.panels())
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]
    assert len(cells) == len(set(cells)) > 0
