"""What a courier does with each kind of receiver. It runs in the test's process."""

import asyncio
import socket
import ssl
import threading
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

import httpx
import pytest
import trustme
from structlog.testing import capture_logs

from fivefold.engine.job import run_here
from fivefold.features.deliveries import health, messages, outbox, webhooks
from fivefold.features.deliveries.outcomes import DROPPED, Outcome
from fivefold.features.moderation.actions import by_server
from fivefold.runtime.tasks import stop
from fivefold_delivery.courier import Courier
from fivefold_delivery.posting import posting
from fivefold_delivery.replies import outcome_of
from tests.support.games import Dealer
from tests.support.receiver import Receiver
from tests.support.waiting import until


class Site(Dealer):
    """Its courier runs whenever the test waits for the store."""

    @contextmanager
    def running(self, job):
        async def start():
            return asyncio.create_task(run_here([replace(job, sweep=0.05)]))

        task = self.run(start())
        try:
            yield
        finally:
            self.run(stop(task))

    def posting(self, receiver):
        webhook = self.run(webhooks.read_all(self.store))[receiver]
        return self.running(posting(self.store, webhook))

    def push(self, receiver, kind):
        self.run(outbox.push(self.store, receiver, [messages.webhook_message(kind, 0, {})]))

    def tries(self, receiver):
        return self.run(outbox.deliveries(self.store, receiver)).recent

    def warnings(self):
        receivers = self.run(webhooks.receivers(self.store))
        return self.run(health.warnings(self.store, receivers, ["a worker"]))

    def retry(self, receiver):
        self.run(webhooks.retry(self.store, by_server("A test"), receiver))


@pytest.fixture
def site(redis_url):
    with Site(redis_url) as opened:
        yield opened


@pytest.fixture
def receiver(site):
    with Receiver(("--redis-url", site.url)) as listening:
        yield listening


@pytest.mark.parametrize(
    ("status", "retry_after", "kind", "seconds"),
    [
        (204, "60", "delivered", 0),
        (410, "", "gone", 0),
        (500, "", "failed", 0),
        (429, "", "failed", 1),
        (502, "", "failed", 1),
        (504, "", "failed", 1),
        (503, "120", "failed", 120),
        (503, "Mon, 05 Jan 2026 12:05:00 GMT", "failed", 300),
        (503, "Mon Jan  5 12:05:00 2026", "failed", 300),
        (503, "Mon, 05 Jan 2026 11:00:00 GMT", "failed", 0),
        pytest.param(503, "9" * 5000, "failed", 86_400, id="endless"),
        (503, "-5", "failed", 0),
        (429, "soon", "failed", 1),
    ],
)
def test_a_reply_is_read_as_standard_webhooks_says(status, retry_after, kind, seconds):
    reply = httpx.Response(status, headers={"Retry-After": retry_after})
    outcome = outcome_of(reply, datetime(2026, 1, 5, 12, tzinfo=UTC))
    assert (outcome.kind, outcome.hold_ms) == (kind, seconds * 1000)


@pytest.mark.parametrize(("status", "told"), [(410, "is disabled"), (503, "asked for no messages")])
def test_a_receiver_that_wants_no_more_gets_none_and_loses_none(site, receiver, status, told):
    receiver.status, receiver.headers = status, {"Retry-After": "3600"}
    later = outbox.keys_of(receiver.id).later
    with site.posting(receiver.id):
        site.push(receiver.id, "First")
        until(lambda: site.tries(receiver.id))
        receiver.status = 204
        site.push(receiver.id, "Second")
        until(lambda: site.ask("ZCARD", later) == 2)
        site.run(outbox.requeue_due(site.store, receiver.id))
        assert (site.ask("ZCARD", later), len(receiver.tries)) == (2, 1)
        site.run(webhooks.send_test(site.store, receiver.id))
        until(lambda: len(site.tries(receiver.id)) == 2)
        [warning] = site.warnings()
        assert (receiver.id in warning, told in warning) == (True, True)
        site.retry(receiver.id)
        until(lambda: len(site.tries(receiver.id)) == 4)
    assert sorted(one["type"] for one in receiver.events()) == ["First", "Second", "Test"]
    assert site.warnings() == []


def test_a_receiver_that_keeps_failing_is_warned_of_until_it_recovers(site, receiver):
    receiver.status = 500
    with site.posting(receiver.id):
        site.push(receiver.id, "First")
        until(lambda: site.tries(receiver.id))
        site.ask("HINCRBY", outbox.keys_of(receiver.id).state, "failing_since", -30_000)
        site.retry(receiver.id)
        until(lambda: len(site.tries(receiver.id)) >= 2)
        [warning] = site.warnings()
        assert warning.startswith(f"every try to reach {receiver.id} has failed for ")
        assert (
            f"It answered 500. Once it is mended, `fivefold webhook retry {receiver.id}`" in warning
        )
        receiver.status = 204
        site.retry(receiver.id)
        until(lambda: not site.warnings())
    assert len(receiver.events()) == 1


@pytest.mark.parametrize(
    ("kinds", "waiting"), [(["bounced"], 0), (["deferred"], 1), (["failed", "dropped"], 0)]
)
def test_a_bad_address_or_a_failure_with_nothing_waiting_is_not_reported(site, kinds, waiting):
    at = outbox.keys_of(outbox.MAIL)
    site.run(outbox.put_off(site.store, outbox.MAIL, messages.webhook_message("Link", 0, {}), 0))
    for kind in kinds:
        [stored] = site.ask("ZRANGE", at.later, 0, -1)
        outcome = DROPPED if kind == "dropped" else Outcome(kind, "No.")
        site.run(outbox.settle(site.store, outbox.MAIL, messages.decode(stored), outcome))
    assert site.run(outbox.counts(site.store, outbox.MAIL)) == (waiting, 0)
    assert site.ask("HGET", at.state, "failing_since") is None
    assert [one.failure for one in site.tries(outbox.MAIL)] == ["No."]


def test_a_mail_that_is_dropped_does_not_pass_for_a_delivery(site):
    for outcome in (Outcome("failed", "No."), DROPPED):
        message = messages.webhook_message(outcome.kind, 0, {})
        site.run(outbox.put_off(site.store, outbox.MAIL, message, 0))
        site.run(outbox.settle(site.store, outbox.MAIL, message, outcome))
    [mail] = site.run(webhooks.receivers(site.store))
    assert (mail.waiting, mail.failure, len(site.tries(outbox.MAIL))) == (1, "No.", 1)


def test_a_receiver_that_wants_a_client_certificate_fails_like_any_other(
    site, monkeypatch, tmp_path
):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    tls.verify_mode = ssl.CERT_REQUIRED

    def refuse(listener):
        # asyncio's own server would hang up without its alert.
        with tls.wrap_socket(listener.accept()[0], True, do_handshake_on_connect=False) as line:
            with pytest.raises(ssl.SSLError):
                line.do_handshake()
            has_failed.wait(30)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, has_failed = f"https://127.0.0.1:{listener.getsockname()[1]}", threading.Event()
        threading.Thread(target=refuse, args=[listener], daemon=True).start()
        webhook = site.run(webhooks.add(site.store, by_server("A test"), url, [], "key")).id
        with site.posting(webhook):
            site.push(webhook, "First")
            tried = until(lambda: site.tries(webhook))[-1]
        has_failed.set()
    assert "CERTIFICATE_REQUIRED" in tried.failure


def test_any_error_counts_as_a_try_and_is_logged(site):
    async def send(message):
        raise KeyError("unforeseen")

    with capture_logs() as lines, site.running(Courier(site.store, "w", send, 4, 10).job()):
        site.push("w", "First")
        assert "KeyError" in until(lambda: site.tries("w"))[0].failure
    assert any(isinstance(line.get("exc_info"), KeyError) for line in lines)


def test_a_service_that_starts_on_a_full_store_sends_what_waits(site, receiver, run):
    site.run(outbox.prepare(site.store, receiver.id))
    site.push(receiver.id, "Abandoned")
    [entry] = site.run(outbox.take(site.store, receiver.id, 1, 60_000))
    queue = outbox.keys_of(receiver.id).queue
    site.ask("XCLAIM", queue, outbox.GROUP, outbox.GROUP, 0, entry, "IDLE", 60_000)
    site.push(receiver.id, "Queued")
    site.run(outbox.put_off(site.store, receiver.id, messages.webhook_message("Due", 0, {}), 0))
    site.run(site.store.connection.ask_primaries("CONFIG", "SET", "maxmemory", 1))
    run("delivery", "--redis-url", site.url)
    until(lambda: site.run(outbox.counts(site.store, receiver.id)) == (0, 0))
    assert sorted(one["type"] for one in receiver.events()) == ["Abandoned", "Due", "Queued"]
    assert site.ask("XPENDING", queue, outbox.GROUP)[0] == 0
