"""The alert rules and the dashboard, and a way to evaluate their queries."""

import json
import re
from pathlib import Path

import yaml

from tests.deploy.files import DEPLOY, output_of

ALERT_TESTS = Path(__file__).with_name("alert_tests.yml")

_WORDS = {"and", "or", "unless", "bool"}


def alerts():
    groups = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def alert_tests():
    return yaml.safe_load(ALERT_TESTS.read_text())["tests"]


def panels():
    return json.loads((DEPLOY / "grafana" / "fivefold.json").read_text())["panels"]


def dashboard_queries():
    queries = [target["expr"] for panel in panels() for target in panel["targets"]]
    return [query.replace("$__rate_interval", "1m") for query in queries]


def selectors(query):
    """The metrics that it names, each with its label matchers."""
    bare = re.sub(r"\b(by|on) \([^)]*\)|\[[^]]*]", "", query)
    return set(re.findall(r"\b[a-z_]+\b(?!\s*\()(?:{[^}]*})?", bare)) - _WORDS


def assert_each_has_a_result(queries, served, folder):
    """promtool evaluates them over rising values of the `served` (name, labels) pairs."""
    series = [
        name + "{" + ",".join(f'{key}="{value}"' for key, value in labels.items()) + "}"
        for name, labels in served
    ]
    checks = [
        {"expr": f"count({query}) > bool 0", "eval_time": "2m", "exp_samples": [{"value": 1}]}
        for query in queries
    ]
    test = {
        "interval": "15s",
        "input_series": [{"series": one, "values": "1+1x8"} for one in series],
        "promql_expr_test": checks,
    }
    (folder / "queries.yml").write_text(json.dumps({"tests": [test]}))
    output_of("promtool", "test", "rules", folder / "queries.yml")
