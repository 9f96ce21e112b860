"""Store URLs, and the connection that all callers share."""

import asyncio
import re
import subprocess
from urllib.parse import quote

import pytest

from fivefold.store.connection import Connection, shown_url
from fivefold.store.connection._address import parse
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.opening import StoreSettings, open_store
from tests.support.nodes import PASSWORD, Certificates, Node
from tests.support.redis_server import RedisServer, connect
from tests.support.relay import Relay


def on_link(url, scenario):
    async def run():
        connection = Connection(url)
        try:
            await connection.open()
            return await scenario(connection)
        finally:
            await connection.close()

    return asyncio.run(run())


def opened(url):
    async def run():
        async with open_store(StoreSettings(url)) as store:
            return store

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("url", "nodes", "options"),
    [
        (" REDIS://Host\n", [("host", 6379)], {}),
        ("valkey://ann:p%40ss@[::1]:7000/3", [("::1", 7000)], {"password": "p@ss", "db": 3}),
        ("redis://:p@ss@a", [("a", 6379)], {"password": "p@ss"}),
        ("unix:///run/my%20store.sock?db=2", [("/run/my store.sock", 0)], {"db": 2}),
        ("redis+cluster://a:1, b", [("a", 1), ("b", 6379)], {}),
        ("redis+sentinel://a,b:2/main/4", [("a", 26379), ("b", 2)], {"db": 4}),
    ],
)
def test_a_url_is_read_as_people_write_it(url, nodes, options):
    address = parse(url)
    assert address.nodes == nodes
    assert address.options | options == address.options


@pytest.mark.parametrize(
    "url",
    [
        "localhost:6379",
        "http://:hunter2@a",
        "redis://:hunter2@a:port",
        "redis://:hunter2@a/main",
        "redis://:hunter2@a?colour=red",
        "redis://:12/hunter2@a",
        "redis://:12?hunter2@a=b",
        "redis+sentinel://:12/hunter2@a/main",
        "redis+sentinel://:hunter2@a",
        "rediss://:hunter2@a?ssl_ca_certs=/no/such/file",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(StoreError, match=r"Cannot read .*the store's URL") as refusal:
        parse(url)
    assert "hunter2" not in str(refusal.value)


def test_a_url_is_shown_without_any_password():
    url = "rediss+sentinel://ann:hunter@2@a,b/main?sentinel_password=hunter@3"
    assert shown_url(url) == "rediss+sentinel://a,b/main"


def test_tls_needs_a_trusted_certificate_and_the_right_password(tmp_path):
    certificates = Certificates(tmp_path)
    trust, own = certificates.query(), quote(str(certificates.own))
    with Node(tmp_path / "node", ["tls-auth-clients yes"], certificates) as node:
        place, password = node.address, quote(PASSWORD, safe="")
        mutual = f"{trust}&ssl_certfile={own}&ssl_keyfile={own}"
        assert opened(f"rediss://:{password}@{place}?{mutual}").partitions == 4
        for url, reason in [
            (f"rediss://:{password}@{place}", "certificate verify failed"),
            (f"rediss://:{password}@{place}?{trust}", "Cannot reach"),
            (f"redis://:{password}@{place}", "Cannot reach"),
            (f"rediss://:wrong@{place}?{mutual}", "user or password"),
            (f"rediss://{place}?{mutual}", "user or password"),
        ]:
            with pytest.raises(StoreError, match=reason):
                opened(url)


@pytest.mark.slow
def test_a_sentinel_or_a_replica_named_as_a_primary_is_recognised(tmp_path):
    with RedisServer(tmp_path / "redis") as redis, Node(tmp_path, sentinel=True) as sentinel:
        with pytest.raises(StoreError, match="This is a Sentinel"):
            opened(f"redis://{sentinel.address}")
        with pytest.raises(StoreError, match="no primary called 'main'"):
            opened(f"redis+sentinel://{sentinel.address}/main")
        follow = [f"replicaof 127.0.0.1 {redis.port}"]
        with Node(tmp_path / "replica", follow) as replica, pytest.raises(StoreError) as refusal:
            opened(f"redis://{replica.address}")
        assert "must name a primary" in str(refusal.value)


@pytest.mark.slow
def test_a_sentinel_with_stale_news_is_not_the_only_one_asked(tmp_path):
    def watcher(name, node):
        return Node(tmp_path / name, [f"sentinel monitor main 127.0.0.1 {node.port} 2"], None, True)

    async def write_until_it_works(connection):
        async with asyncio.timeout(30):
            while True:
                try:
                    return await connection.one("key", "SET", "key", 1)
                except StoreDown:
                    await asyncio.sleep(0.05)

    with (
        Node(tmp_path / "primary") as primary,
        watcher("stale", Node(tmp_path / "dead")) as stale,
        watcher("right", primary) as right,
    ):
        on_link(f"redis+sentinel://{stale.address},{right.address}/main", write_until_it_works)
        assert primary.ask("GET", "key") == b"1"


@pytest.mark.slow
def test_a_sentinel_that_knows_nothing_is_not_the_last_one_asked(tmp_path):
    with Node(tmp_path / "primary") as primary, Node(tmp_path / "blank", sentinel=True) as blank:
        watch = [f"sentinel monitor main 127.0.0.1 {primary.port} 2"]
        with Node(tmp_path / "right", watch, sentinel=True) as right:
            store = opened(f"redis+sentinel://{blank.address},{right.address}/main")
        assert [server.address for server in store.servers] == [primary.address]


def test_an_authority_that_only_strict_checking_refuses_comes_with_advice(tmp_path):
    """Python 3.13 turns that checking on."""
    certificates = Certificates(tmp_path)
    key, authority, request = (tmp_path / name for name in ("key", "ca.pem", "request"))
    for words in (
        f"req -x509 -newkey rsa:2048 -nodes -keyout {key} -out {authority} -subj /CN=authority",
        f"req -new -key {key} -out {request} -subj /CN=store -addext subjectAltName=IP:127.0.0.1",
        f"x509 -req -in {request} -CA {authority} -CAkey {key} -copy_extensions copy"
        f" -out {certificates.own}",
    ):
        subprocess.run(["openssl", *words.split()], check=True, capture_output=True)
    certificates.own.write_text(certificates.own.read_text() + key.read_text())
    with Node(tmp_path / "node", (), certificates) as node:
        url = f"rediss://:{quote(PASSWORD, safe='')}@{node.address}?{certificates.query()}"
        strict = f"{url}&ssl_include_verify_flags=VERIFY_X509_STRICT"
        with pytest.raises(StoreError, match="strictly") as refusal:
            opened(strict)
        [advised] = re.findall(r"ssl_exclude\S+", str(refusal.value))
        assert opened(f"{strict}&{advised}").partitions == 4


def test_a_request_that_cannot_be_encoded_shifts_nobodys_reply(redis_url):
    async def scenario(connection):
        bad = connection.read("key", [("ECHO", "stray"), ("ECHO", "\ud800")])
        return await asyncio.gather(
            bad, connection.one("key", "ECHO", "mine"), return_exceptions=True
        )

    failure, reply = on_link(redis_url, scenario)
    assert (type(failure), reply) == (UnicodeEncodeError, b"mine")


def test_a_write_whose_reply_is_lost_is_not_sent_again(tmp_path):
    with RedisServer(tmp_path) as redis, Relay(redis.port) as relay, connect(redis.url) as store:

        async def scenario(connection):
            requests = [("INCR", "count"), ("BLPOP", "nothing", 0)]
            call = asyncio.create_task(connection.read("count", requests))
            while not store.exists("count"):
                await asyncio.sleep(0.01)
            relay.cut()
            with pytest.raises(StoreDown, match="Lost the store"):
                await call
            return await connection.one("count", "GET", "count")

        assert on_link(f"redis://127.0.0.1:{relay.port}", scenario) == b"1"


def test_a_scan_misses_no_key_when_the_server_restarts_between_pages(tmp_path):
    wanted = {f"{{a}}:{number}" for number in range(9000)}
    with RedisServer(tmp_path) as redis:
        connect(redis.url).mset(dict.fromkeys(wanted, ""))

        async def scenario(connection):
            pages = connection.scan("{a}:")
            found = set(await anext(pages))
            redis.kill()
            await asyncio.to_thread(redis.start)
            return found | {key async for page in pages for key in page}

        assert on_link(redis.url, scenario) == wanted


@pytest.mark.parametrize("url", ["redis://127.0.0..1", "rediss://127.0.0.1:1?ssl_min_version=12"])
def test_a_url_that_cannot_even_be_dialled_is_refused(url):
    with pytest.raises(StoreDown, match="Cannot reach the store: 127"):
        on_link(url, None)
