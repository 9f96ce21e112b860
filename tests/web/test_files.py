"""How the gateway serves the client's files."""

import pytest

from tests.support.players import refused


@pytest.mark.parametrize("path", ["/", "/dashboard", "/docs", "/static/images/icon.svg"])
def test_a_page_may_load_only_files_of_this_host(visitor, path):
    policy = visitor.get(path).headers["content-security-policy"]
    allowed = {name: sources for name, *sources in map(str.split, policy.split(";"))}
    assert allowed.pop("img-src") == ["'self'", "data:"]
    assert allowed["default-src"] == allowed["frame-ancestors"] == allowed["base-uri"] == ["'none'"]
    assert {source for sources in allowed.values() for source in sources} == {"'none'", "'self'"}


def test_an_unchanged_file_is_not_sent_again(visitor):
    first = visitor.get("/static/js/app.js")
    assert first.headers["content-type"].startswith("text/javascript")
    known = {"If-None-Match": first.headers["etag"]}
    assert visitor.get("/static/js/app.js", headers=known).status_code == 304
    assert visitor.get("/static/js/dashboard.js", headers=known).status_code == 200


@pytest.mark.parametrize("path", ["js", "js/none.js", "%2e%2e/settings.py"])
def test_nothing_but_the_clients_files_is_served(visitor, path):
    assert refused(visitor.get(f"/static/{path}")) == (404, "not_found")


@pytest.mark.parametrize("font", ["literata", "sofia-sans"])
def test_a_font_comes_with_its_credit_and_licence(visitor, font):
    licence = visitor.get(f"/static/fonts/{font}-OFL.txt").text
    assert licence.startswith("Copyright")
    assert "SIL OPEN FONT LICENSE" in licence


@pytest.mark.parametrize(
    ("offer", "encoding"),
    [
        *((offer, "gzip") for offer in ("gzip", "br, GZIP;q=0.5", "*")),
        *((offer, None) for offer in ("", "identity", "br", "gzip;q=0", "*, gzip; q=0.0")),
    ],
)
@pytest.mark.parametrize("path", ["/static/js/app.js", "/openapi.json", "/asyncapi.json"])
def test_text_is_compressed_for_a_client_that_takes_gzip(visitor, path, offer, encoding):
    plain, got = (
        visitor.get(path, headers={"Accept-Encoding": one}) for one in ("identity", offer)
    )
    assert (got.headers.get("content-encoding"), got.content) == (encoding, plain.content)
    assert got.headers["vary"] == "Accept-Encoding"
    assert (got.headers["etag"] != plain.headers["etag"]) == bool(encoding)
    assert (got.num_bytes_downloaded < plain.num_bytes_downloaded) == bool(encoding)
