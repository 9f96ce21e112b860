"""Schemathesis against the gateway's own OpenAPI document."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.players import play_out
from tests.support.waiting import until

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Streams never end, and these two would end the session that the run uses.
LEFT_OUT = "^(stream_.*|erase_me|sign_out)$"


def test_no_request_gets_a_500_or_a_reply_outside_the_document(guest, run, tmp_path, long):
    url = run("up").url
    ann, bob = guest(url).register(), guest(url)
    finished = play_out(ann.challenge(bob, practice=False), ann, bob)
    playing = ann.do("roll", ann.start(practice=True))
    until(lambda: ann.rank(ann.id, "general"))
    until(lambda: ann.get(f"/v1/games/{finished['id']}/analysis").is_success, 120)
    link = ann.post("/v1/invitations", json={"rules": "general"}).json()
    known = {
        "ids": [
            finished["id"],
            playing["id"],
            ann.challenge(bob)["id"],
            bob.id,
            ann.id,
            link["id"],
        ],
        "rules": ["general"],
        "periods": ["current", "all-time", "2026-01"],
    }
    config = [f"[dictionaries.{name}]\nvalues = {json.dumps(known[name])}" for name in known]
    config.append("[parameters]")
    for parameter, name in (("id", "ids"), ("rules", "rules"), ("period", "periods")):
        config.append(f'"path.{parameter}" = {{ dictionary = "{name}", probability = 0.8 }}')
    (tmp_path / "schemathesis.toml").write_text("\n".join(config))

    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
            *("--checks", CHECKS, "--exclude-operation-id-regex", LEFT_OUT),
            *("--header", f"Authorization: Bearer {ann.token}", "--no-color"),
            *("--phases", "examples,coverage,fuzzing" if long else "examples,fuzzing"),
            *("--max-examples", "15" if long else "4", "--seed", "5"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert "generated" in done.stdout


def test_the_document_says_what_needs_a_token_and_a_body(visitor):
    paths = visitor.read("/openapi.json")["paths"]
    roll, score = (paths[f"/v1/games/{{id}}/{verb}"]["post"] for verb in ("roll", "score"))
    assert (roll["requestBody"]["required"], score["requestBody"]["required"]) == (False, True)
    assert roll["security"] == [{"token": []}]
    assert paths["/v1/games/{id}"]["get"]["security"] == []
    assert "text/event-stream" in paths["/v1/me/stream"]["get"]["responses"]["200"]["content"]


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
