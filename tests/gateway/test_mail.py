"""Reset links through real mail servers."""

import asyncio
import email
import email.policy
import ssl
import subprocess
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from structlog.testing import capture_logs

from fivefold.features.players.account import Account
from fivefold.features.players.credentials import new_secret
from fivefold.mail import smtp
from fivefold.mail.postman import Postman
from fivefold_gateway.accounts.mail import Mailer
from fivefold_ops.settings import parsers
from tests.support.players import PASSWORD, Visitor, ok
from tests.support.redis_server import free_port
from tests.support.waiting import until

LOGIN, SECRET = "dice:s3cr%40t@", "s3cr@t"
ZAR = "xn--80an2a.xn--90ae"


class Inbox:
    def __init__(self):
        self.mails, self.passwords, self.raw = [], [], []

    def authenticate(self, server, session, envelope, mechanism, login):
        self.passwords.append(login.password.decode())
        return AuthResult(success=login.password.decode() == SECRET, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return f"550 5.1.1 <{address}> is not known"
        if address.startswith("busy@"):
            return "450 4.2.0 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_string(envelope.content.decode(), policy=email.policy.default)
        self.raw.append(envelope.original_content)
        self.mails.append((envelope.mail_from, *envelope.rcpt_tos, mail))
        return "250 OK"


@pytest.fixture
def relay():
    """Starts a mail server, by default without TLS or SMTPUTF8."""
    with ExitStack() as stack:

        def start(**details):
            inbox = Inbox()
            details = {"enable_SMTPUTF8": False, "auth_require_tls": False} | details
            server = Controller(
                inbox,
                hostname="127.0.0.1",
                port=free_port(),
                ready_timeout=30,
                authenticator=inbox.authenticate,
                **details,
            )
            server.start()
            stack.callback(server.stop)
            inbox.at = f"127.0.0.1:{server.port}"
            return inbox

        yield start


@pytest.fixture
def certified(tmp_path):
    """A server's TLS context, under the authority in `tmp_path / "ca.pem"`."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def context(host="127.0.0.1"):
        made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(made)
        return made

    return context


def send(url, to="ann@example.org", public_url="https://dice.example", **settings):
    """The cause that was logged, if sending failed."""
    with capture_logs() as lines:
        postman = Postman(url, settings.get("mail_from"), public_url)
        asyncio.run(postman.send("p", to, postman.letters.link("reset", "Ann", "CODE", "en")))
    assert not any(secret in str(lines) for secret in (to, "s3cr", "CODE"))
    return next((line["cause"] for line in lines if "cause" in line), None)


def openssl(folder, *commands):
    for command in commands:
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "relay.pem", folder / "relay.key")
    return context


NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
FOR_RELAY = "-subj /CN=relay -addext subjectAltName=IP:127.0.0.1 -keyout relay.key -out relay.pem"


@pytest.mark.parametrize("scheme", ["smtp", "smtp+starttls", "smtps"])
def test_a_self_signed_relay_is_used_only_when_the_operator_says_so(relay, tmp_path, scheme):
    context = openssl(tmp_path, f"req -x509 {NEW_KEY} {FOR_RELAY}")
    inbox = relay(**{"ssl_context" if scheme == "smtps" else "tls_context": context})
    url = f"{scheme}://{LOGIN}{inbox.at}"
    cause = send(url)
    assert all(words in cause for words in ("self-signed", "ssl_ca_certs", "ssl_cert_reqs=none"))
    assert inbox.passwords == []
    assert send(f"{url}?ssl_cert_reqs=none") is None
    assert send(f"{url}?ssl_ca_certs={tmp_path}/relay.pem") is None
    assert len(inbox.mails) == 2


def test_a_certificate_for_another_host_is_named(relay, certified, tmp_path):
    url = f"smtp://{relay(tls_context=certified('mail.example')).at}?ssl_ca_certs={tmp_path}/ca.pem"
    assert "ssl_check_hostname=false" in send(url)
    assert send(f"{url}&ssl_check_hostname=false") is None


@pytest.mark.parametrize("mended", [False, True])
def test_strict_checking_says_how_to_make_the_authority(relay, tmp_path, monkeypatch, mended):
    advised = "-addext keyUsage=critical,keyCertSign,cRLSign"
    context = openssl(
        tmp_path,
        f"req -x509 {NEW_KEY} -subj /CN=ca -keyout ca.key -out ca.pem {advised * mended}",
        f"req -x509 {NEW_KEY} -CA ca.pem -CAkey ca.key {FOR_RELAY}"
        " -addext basicConstraints=CA:FALSE",
    )
    inbox, default = relay(tls_context=context), ssl.create_default_context

    def as_on_python_3_13():
        strict = default()
        strict.verify_flags |= ssl.VERIFY_X509_STRICT
        return strict

    monkeypatch.setattr(ssl, "create_default_context", as_on_python_3_13)
    cause = send(f"smtp://{inbox.at}?ssl_ca_certs={tmp_path}/ca.pem")
    assert (cause is None) if mended else (advised in cause)


def test_a_password_goes_in_clear_only_when_the_operator_asks(relay):
    inbox = relay()
    assert "allow_plaintext_password" in send(f"smtp://{LOGIN}{inbox.at}")
    assert "STARTTLS" in send(f"smtp+starttls://{LOGIN}{inbox.at}?allow_plaintext_password=true")
    assert (inbox.passwords, inbox.mails) == ([], [])
    assert send(f"smtp://{LOGIN}{inbox.at}?allow_plaintext_password=true") is None
    assert (inbox.passwords, len(inbox.mails)) == ([SECRET], 1)


@pytest.mark.parametrize(
    ("settings", "sender"),
    [
        ({"mail_from": '"Зар, ООД" <dice@Зар.бг>'}, f"dice@{ZAR}"),
        ({"public_url": "https://зар.бг"}, f"fivefold@{ZAR}"),
        ({"public_url": parsers.web_address("https://straße.de")}, "fivefold@xn--strae-oqa.de"),
        ({"public_url": "http://[::1]:8000"}, "fivefold@[IPv6:::1]"),
    ],
)
def test_domains_in_any_script_need_no_smtputf8(relay, settings, sender):
    inbox = relay()
    assert send(f"smtp://{inbox.at}", "ann@зар.бг", **settings) is None
    [(*envelope, mail)] = inbox.mails
    assert envelope == [sender, f"ann@{ZAR}"] == [mail["From"].addresses[0].addr_spec, mail["To"]]
    assert mail["From"].addresses[0].display_name == ("Зар, ООД" if "mail_from" in settings else "")


def test_a_local_part_outside_ascii_needs_smtputf8(relay):
    old, new = relay(), relay(enable_SMTPUTF8=True)
    assert "SMTPUTF8" in send(f"smtp://{old.at}", "ана@зар.бг")
    assert "--mail-from" in send(f"smtp://{old.at}", mail_from="зар@example.org")
    assert send(f"smtp://{new.at}", "ана@зар.бг", mail_from="зар@example.org") is None
    [(*envelope, mail)] = new.mails
    assert envelope == ["зар@example.org", f"ана@{ZAR}"] == [mail["From"], mail["To"]]


@pytest.mark.parametrize("to", ["ann@example.org", "ана@зар.бг"])
def test_list_unsubscribe_goes_out_as_one_plain_line(relay, to):
    inbox, code = relay(enable_SMTPUTF8=True), new_secret("b7n2q0k4c1s9e")
    postman = Postman(f"smtp://{inbox.at}", None, "https://зар.бг")
    account = Account("p", "Ann", 0, reminders="bg", unsubscribe_code=code)
    asyncio.run(postman.send("p", to, letter := postman.letters.reminder(account, [], {})))
    head = inbox.raw[0].partition(b"\r\n\r\n")[0]
    assert f"List-Unsubscribe: <https://{ZAR}/v1/unsubscribe/{code}>".encode() in head.splitlines()
    assert b"List-Unsubscribe-Post: List-Unsubscribe=One-Click" in head.splitlines()
    assert head.isascii() == to.isascii()
    assert inbox.mails[0][-1]["Subject"] == letter.subject
    sent = email.message_from_bytes(inbox.raw[0], policy=email.policy.default)
    assert sent.get_content().splitlines() == letter.text.splitlines()


def test_only_a_5xx_is_a_refusal_for_good(relay):
    def kind(url, to):
        postman = Postman(url, None, "https://dice.example")
        letter = postman.letters.link("reset", "Ann", "CODE", "en")
        return asyncio.run(postman.send("p", to, letter)).kind

    at = relay().at
    assert kind(f"smtp://{at}", "ann@example.org") == "delivered"
    assert kind(f"smtp://{at}", "busy@example.org") == "deferred"
    assert kind(f"smtp://{at}", "unknown@example.org") == "bounced"
    assert kind(f"smtp://{at}", f"ann@{'я' * 70}.bg") == "bounced"
    assert kind(f"smtp://a:b@{at}?allow_plaintext_password=on", "ann@example.org") == "refused"


def test_other_failures_name_their_cause(relay, certified):
    inbox = relay(tls_context=certified())
    at = f"{inbox.at}?ssl_cert_reqs=none"
    assert "user or password with 535" in send(f"smtp://dice:s3cr-wrong@{at}")
    assert "address with 550 5.1.1" in send(f"smtp://{at}", "unknown@example.org")
    assert "cannot be written" in send(f"smtp://{at}", f"ann@{'я' * 70}.bg")
    assert "smtp+starttls://" in send(f"smtps://{at}")
    assert "Connection refused" in send(f"smtp://127.0.0.1:{free_port()}")
    assert "no sign-in" in send(
        f"smtp://{LOGIN}{relay(auth_require_tls=True).at}?allow_plaintext_password=on"
    )


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("smtp://dice:s3cr/t@mail.example", "percent-encode"),
        ("smtp://dice:25?s3cr@mail.example", "percent-encode"),
        ("smtp://dice:s3cr@mail.example?ssl_cert_reqs=maybe", "ssl_cert_reqs"),
        ("smtp://dice:s3cr@mail.example?ssl_ca_certs=/no/such.pem", "/no/such.pem"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(url, named):
    with pytest.raises(ValueError, match=named) as refusal:
        smtp.parse(url)
    assert "s3cr" not in str(refusal.value)


def test_a_gateway_mails_through_its_own_authority(run, redis_url, relay, certified, tmp_path):
    inbox = relay(tls_context=certified())
    url = f"smtp://{LOGIN}{inbox.at}?ssl_ca_certs={tmp_path}/ca.pem"
    flags = ("--redis-url", redis_url, "--public-url", "https://зар.бг")
    gateway = run("gateway", *flags, env={"FIVEFOLD_SMTP_URL": url})
    with Visitor(gateway.url) as visitor:
        for name, address in (("Ann", "ann@зар.бг"), ("Bob", "unknown@example.org")):
            body = {"name": name, "email": address, "password": PASSWORD}
            ok(visitor.post("/v1/players", json=body))
            ok(visitor.post("/v1/password-resets", json={"login": name}))
    until(lambda: len(inbox.mails) == 2)
    assert {(sender, to) for sender, to, _ in inbox.mails} == {(f"fivefold@{ZAR}", f"ann@{ZAR}")}
    assert any(f"https://{ZAR}/#/reset/" in mail.get_content() for *_, mail in inbox.mails)
    until(lambda: "550 5.1.1" in gateway.log_text())
    assert not any(secret in gateway.log_text() for secret in ("unknown@", "s3cr"))


def test_a_link_goes_out_though_the_store_fails_just_after_it_was_stored(new_site, mailbox):
    site = new_site()
    account = Account("ann", "Ann", 0, email="ann@example.org", reset=(b"hash", 1))
    mailer = Mailer(site.opened, Postman(mailbox.url, None, site.url))

    async def mail():
        site.opened.connection.barred = "The store is down."
        mailer.send_link("reset", account, "CODE", "en")

    site.run(mail())
    assert mailbox.code(account.email, "reset") == "CODE"
