"""Schemathesis against the gateway's own OpenAPI document."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.operators import Operator
from tests.support.players import ok, play_out
from tests.support.waiting import until

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Streams never end, and these two would end the session that the run uses.
LEFT_OUT = "^(stream_.*|erase_me|sign_out)$"
ROUTES_OF = {"admin": "^/v1/admin/", "backend": "^/v1/admin/sessions"}
CUP = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 60}


@pytest.mark.parametrize("caller", ["player", "admin", "backend"])
@pytest.mark.slow
def test_no_request_gets_a_500_or_a_reply_outside_the_document(
    caller, guest, tmp_path, long, new_site
):
    # With no delivery service, the webhooks that it makes up are never called.
    site = new_site("--delivery", "off", "--bots", "on")
    url = site.url
    ann, bob = guest(url).register(), guest(url)
    finished = play_out(ann.challenge(bob, practice=False), ann, bob)
    playing = ann.do("roll", ann.start(practice=True))
    site.settle()
    until(lambda: ann.get(f"/v1/games/{finished['id']}/analysis").is_success, 120)
    link = ok(ann.post("/v1/invitations", json={"rules": "general"}))
    cup = ok(ann.post("/v1/tournaments", json=CUP))
    ids = [one["id"] for one in (finished, playing, ann.challenge(bob), link, cup)]
    ids += [bob.id, ann.id]

    token, chosen = ann.token, []
    if caller != "player":
        with Operator(url, site.store, caller) as operator:
            token = operator.token
            if caller == "admin":
                webhook = {"url": url, "reason": "A test"}
                ids.append(ok(operator.post("/v1/admin/webhooks", json=webhook))["id"])
        chosen = ["--include-path-regex", ROUTES_OF[caller]]

    known = {"id": ids, "rules": ["general"], "period": ["current", "all-time", "2026-01"]}
    config = [f"[dictionaries.{name}]\nvalues = {json.dumps(known[name])}" for name in known]
    config.append("[parameters]")
    config += [f'"path.{name}" = {{ dictionary = "{name}", probability = 0.8 }}' for name in known]
    (tmp_path / "schemathesis.toml").write_text("\n".join(config))

    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
            *("--checks", CHECKS, "--exclude-operation-id-regex", LEFT_OUT, *chosen),
            *("--header", f"Authorization: Bearer {token}", "--no-color"),
            *("--phases", "examples,coverage,fuzzing" if long else "examples,fuzzing"),
            *("--max-examples", "30" if long else "4", "--seed", "5"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    print(re.search(r"\d+ generated", done.stdout)[0])


def test_the_document_says_what_needs_a_token_and_a_body(visitor):
    paths = visitor.read("/openapi.json")["paths"]
    roll, score = (paths[f"/v1/games/{{id}}/{verb}"]["post"] for verb in ("roll", "score"))
    assert (roll["requestBody"]["required"], score["requestBody"]["required"]) == (False, True)
    assert roll["security"] == [{"token": []}]
    assert paths["/v1/games"]["get"]["security"] == []
    assert paths["/v1/games/{id}"]["get"]["security"] == [{}, {"token": []}, {"operator": []}]
    assert "text/event-stream" in paths["/v1/me/stream"]["get"]["responses"]["200"]["content"]


def test_no_field_is_one_of_two_kinds_that_overlap(visitor):
    for name, schema in visitor.read("/openapi.json")["components"]["schemas"].items():
        for field, shape in schema.get("properties", {}).items():
            kinds = {one.get("type") for one in shape.get("oneOf", ())}
            assert not kinds >= {"integer", "number"}, f"{name}.{field}"


def test_every_field_and_parameter_says_what_it_means(visitor):
    http, socket = visitor.read("/openapi.json"), visitor.read("/asyncapi.json")
    texts = {
        f"{name}.{field}": shape.get("description", "")
        for document in (http, socket)
        for name, schema in document["components"]["schemas"].items()
        for field, shape in schema.get("properties", {}).items()
    }
    for path, operations in http["paths"].items():
        for one in (one for each in operations.values() for one in each.get("parameters", ())):
            texts[f"{path} {one['name']}"] = one.get("description", "")
    assert [name for name, text in texts.items() if not text[:1].strip()] == []
