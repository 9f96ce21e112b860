"""Query parameters that a route does not have."""

import re
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.operators import Operator
from tests.support.players import ok, refused

INVALID = (400, "invalid_request")


def test_every_route_names_a_parameter_that_it_does_not_have(site, guest, visitor):
    ann, paths = guest(), visitor.read("/openapi.json")["paths"]
    operations = [
        (method, path, operation)
        for path in paths
        for method, operation in paths[path].items()
        if path.startswith("/v1/")
    ]
    assert len(operations) > 100
    with ExitStack() as stack:
        callers = {None: ann}
        for role in ("admin", "backend"):
            callers[role] = stack.enter_context(Operator(site.url, site.store, role))
        for method, path, operation in operations:
            role = operation.get("x-role")
            caller = callers.get(role) or callers["admin"]
            # An id of this length takes a move past the framework.
            address = re.sub(r"\{\w+}", "0" * 20, path)
            own = [one["name"] for one in operation.get("parameters", []) if one["in"] == "query"]
            for unknown in ("as_of", *re.findall(r"\{(\w+)}", path)):
                query = dict.fromkeys([*own, "_", unknown], "")
                reply = caller.request(method, address, params=query, json={})
                assert refused(reply) == INVALID, (method, path)
                assert reply.json()["detail"].startswith(f"`{unknown}` is not a query parameter")


def test_the_refusal_lists_the_routes_parameters_and_comes_after_the_token(guest, visitor):
    detail = guest().get("/v1/me/games?staus=ended").json()["detail"]
    assert detail.endswith("which takes cursor, limit, status.")
    assert refused(visitor.get("/v1/me/games?staus=ended")) == (401, "unauthenticated")
    for query in ("player", "=x", "%ff=1", "last=1", "Last-Event-ID=1", "request=1", "x" * 9000):
        assert refused(visitor.get(f"/v1/results/stream?{query}")) == INVALID


def test_the_socket_takes_no_parameter_but_a_cache_buster(site):
    address = f"ws{site.url[4:]}/v1/ws"
    with pytest.raises(InvalidStatus, match="400") as raised:
        connect(f"{address}?token=x", proxy=None, legacy=True)
    assert b"`token`" in raised.value.response.body
    connect(f"{address}?_=1", proxy=None, legacy=True).close()


def test_a_cache_buster_is_ignored_and_so_is_any_parameter_of_a_page(guest, visitor):
    ann = guest()
    assert ok(ann.post(f"/v1/games/{ann.start()['id']}/roll?_=1", json={}))["turn"]["throws"] == 1
    assert visitor.read("/v1/rankings/general/current", _=1, limit=1)["rules"] == "general"
    for page in ("/", "/dashboard", "/static/js/app.js", "/healthz", "/v1/unsubscribe/code"):
        assert not visitor.get(f"{page}?utm_source=mail").is_error


def test_blocked_players_come_in_pages_if_a_limit_is_given(guest):
    ann, others = guest(), sorted(guest().id for _ in range(3))
    for other in others:
        ok(ann.put(f"/v1/me/blocks/{other}"))
    first = ann.read("/v1/me/blocks", limit=2)
    last = ann.read("/v1/me/blocks", limit=2, cursor=first["next"])
    assert [one["id"] for one in first["items"] + last["items"]] == others
    assert last["next"] is None
    assert len(ann.read("/v1/me/blocks")["items"]) == 3


def test_every_list_takes_a_limit_and_a_cursor_even_if_it_comes_whole(guest):
    ann = guest()
    for path in ("rules", "bots", "boards", "pools", "rankings/general"):
        assert ann.read(f"/v1/{path}", limit=100, cursor="")["items"] is not None
    assert len(ann.read(f"/v1/games/{ann.start()['id']}/events", limit=100)["items"]) == 1


def test_every_parameter_with_choices_lists_them_when_it_gets_another_value(site, guest, visitor):
    ann, tried = guest(), 0
    with Operator(site.url, site.store, "admin") as admin:
        for path, operations in visitor.read("/openapi.json")["paths"].items():
            for one in operations.get("get", {}).get("parameters", ()):
                shapes = [one["schema"], *one["schema"].get("oneOf", ())]
                if choices := [
                    value for shape in shapes for value in shape.get("enum", ()) if value
                ]:
                    caller = admin if "x-role" in operations["get"] else ann
                    reply = caller.get(re.sub(r"\{\w+}", ann.id, path), params={one["name"]: "x"})
                    listed = ", ".join(sorted(choices))
                    assert f"the choices are {listed}." in reply.json()["detail"], path
                    tried += 1
    assert tried >= 6
