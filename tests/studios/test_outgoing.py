"""The HTTP client that webhooks, outside sign-in and the Python client share."""

import asyncio
import os
import socket
import ssl
import threading

import httpx
import pytest
import trustme

from fivefold.runtime.web import new_client, proxy_for, tls_context

PROXY = "http://proxy.example:3128"
# Unlike 127.0.0.1, this is reached through a proxy.
ELSEWHERE = "127.0.0.2"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


def get(scheme="http", tls=None, prepare=lambda port: None):
    """Calls a server of the test's own, which answers with the request's first line."""

    async def answer(reader, writer):
        line = (await reader.readuntil(b"\r\n\r\n")).splitlines()[0]
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + line)
        writer.close()

    async def call():
        async with await asyncio.start_server(answer, ELSEWHERE, 0, ssl=tls) as server:
            prepare(port := server.sockets[0].getsockname()[1])
            async with new_client(30) as client:
                return (await client.get(f"{scheme}://{ELSEWHERE}:{port}/")).text

    return asyncio.run(call())


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("fd00::/8", "http://[fd12::1]:8000", "http://[fe80::1]"),
        ("::1/128, 10.0.0.0/8", "https://10.1.2.3", "https://11.1.2.3"),
        ("[fd00::1]", "http://[fd00::1]", "http://[fd00::2]"),
        ("Studio.example", "https://hooks.studio.example", "https://otherstudio.example"),
        (".a.example,*.b.example", "http://x.b.example", "http://c.example"),
        ("a.example:443", "https://a.example", "http://a.example"),
        ("http://a.example", "http://a.example", "https://a.example"),
        ("[,:::,a:b,/", "http://localhost:8000", "http://a.example"),
        ("", "http://[::1]:8000", "http://a.example"),
    ],
)
def test_no_proxy_names_domains_and_networks(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (proxy_for(direct), proxy_for(proxied)) == (None, PROXY)
    monkeypatch.setenv("NO_PROXY", f"{no_proxy},*")
    assert proxy_for(proxied) is None


def test_a_request_goes_through_the_proxy_unless_it_is_exempt(monkeypatch):
    def as_proxy(port):
        monkeypatch.setenv("HTTP_PROXY", f"{ELSEWHERE}:{port}")

    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    assert get(prepare=as_proxy).startswith(f"GET http://{ELSEWHERE}:")
    monkeypatch.setenv("NO_PROXY", "fd00::/8,127.0.0.0/8")
    assert get(prepare=as_proxy) == "GET / HTTP/1.1"


def test_a_request_goes_through_a_socks_proxy(monkeypatch):
    async def answer(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\x05\x00")
        target = await reader.readexactly(10)
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + target[4:8])
        writer.close()

    async def call():
        async with await asyncio.start_server(answer, ELSEWHERE, 0) as proxy:
            at = f"{ELSEWHERE}:{proxy.sockets[0].getsockname()[1]}"
            monkeypatch.setenv("ALL_PROXY", f"socks5://{at}")
            async with new_client(30) as client:
                return (await client.get(f"http://{at}/")).content

    assert asyncio.run(call()) == socket.inet_aton(ELSEWHERE)


def test_a_proxy_that_cannot_be_used_fails_the_request_and_is_not_quoted(monkeypatch):
    with pytest.raises(httpx.ProxyError, match="HTTP_PROXY or ALL_PROXY") as caught:
        get(prepare=lambda port: monkeypatch.setenv("ALL_PROXY", f"ftp://ann@{ELSEWHERE}:{port}"))
    assert "ann" not in str(caught.value)


def test_the_systems_authorities_are_trusted():
    system = ssl.create_default_context().get_ca_certs(binary_form=True)
    assert set(tls_context().get_ca_certs(binary_form=True)) >= set(system)
    assert tls_context().get_ca_certs()


def test_trouble_with_tls_is_a_transport_error(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(ELSEWHERE).configure_cert(tls)
    with pytest.raises(httpx.TransportError, match="CERTIFICATE_VERIFY_FAILED"):
        get("https", tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert get("https", tls) == "GET / HTTP/1.1"


def test_so_is_a_broken_tls_record_in_a_body(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(ELSEWHERE).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def answer(listener):
        with tls.wrap_socket(listener.accept()[0], server_side=True) as line:
            line.recv(4096)
            line.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n")
            os.write(line.fileno(), b"This is not encrypted.")

    async def call(port):
        async with new_client(30) as client:
            await client.get(f"https://{ELSEWHERE}:{port}/")

    with socket.create_server((ELSEWHERE, 0)) as listener:
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        with pytest.raises(httpx.ReadError):
            asyncio.run(call(listener.getsockname()[1]))
