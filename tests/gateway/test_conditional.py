"""`ETag` and 304."""

import re

import pytest

from tests.support.players import Visitor, ok, refused


def with_tag(client, path, tag):
    return client.get(path, headers={"If-None-Match": tag})


def test_a_read_is_not_sent_again_until_it_changes(guest):
    ann = guest()
    game = ann.start()
    path = f"/v1/games/{game['id']}"
    first = ann.get(path)
    tag = first.headers["etag"]
    assert first.headers["cache-control"] == "private, no-cache"
    assert ann.head(path).headers["etag"] == tag
    for known in (tag, f"W/{tag}", f'"other", {tag}', "*"):
        again = with_tag(ann, path, known)
        assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", tag)
    assert ok(with_tag(ann, path, '"other"')) == game
    rolled = ann.do("roll", game)
    assert ok(with_tag(ann, path, tag)) == rolled


def test_a_tag_tells_a_stranger_nothing(guest):
    ann, stranger = guest(), guest()
    path = f"/v1/games/{ann.start(private=True)['id']}"
    for known in (ann.get(path).headers["etag"], "*"):
        reply = with_tag(stranger, path, known)
        assert (refused(reply), "etag" in reply.headers) == ((404, "not_found"), False)


def test_the_description_says_which_reads_have_a_tag(guest):
    ann = guest()
    known = {"id": ann.start()["id"], "period": "current", "name": "wins"}
    tagged = 0
    for path, methods in ann.read("/openapi.json")["paths"].items():
        if "get" in methods and "stream" not in path and "captcha" not in path:
            named = known | {"id": ann.id} if "/players/" in path else known
            reply = ann.get(re.sub(r"{(\w+)}", lambda m, n=named: n.get(m[1], "general"), path))
            if reply.status_code == 200:
                assert ("etag" in reply.headers) == ("304" in methods["get"]["responses"]), path
                tagged += "etag" in reply.headers
    assert tagged > 15


@pytest.mark.parametrize(
    "path", ["general/2001-01", "general/2001-01?limit=100", "chess/current", "general/2001-13"]
)
def test_a_plain_read_of_a_board_gets_the_routes_own_reply(visitor, path):
    def seen(path, known):
        reply = with_tag(visitor, f"/v1/rankings/{path}", known)
        return reply.status_code, dict(reply.headers) | {"date": ""}, reply.content

    by_the_route = f"{path}{'&' if '?' in path else '?'}from_rank=1"
    for known in ('"other"', "*"):
        assert seen(path, known) == seen(by_the_route, known)


@pytest.mark.slow
def test_another_origin_may_read_and_send_a_tag(new_site):
    origin = {"Origin": "https://wall.example"}
    site = new_site("--cors-origins", origin["Origin"])
    with Visitor(site.url) as visitor:
        path = "/v1/rankings/general/all-time"
        first = visitor.get(path, headers=origin)
        assert "etag" in first.headers["access-control-expose-headers"].lower()
        asks = {"Access-Control-Request-Method": "GET"}
        asks["Access-Control-Request-Headers"] = "If-None-Match"
        assert visitor.options(path, headers=origin | asks).is_success
        again = visitor.get(path, headers=origin | {"If-None-Match": first.headers["etag"]})
        assert again.status_code == 304
        assert again.headers["access-control-allow-origin"] == origin["Origin"]
