"""PostgreSQL as it is hosted: far away, behind a pooler, beside standbys, and with TLS."""

import asyncio
import socket
from contextlib import suppress

import psycopg
import pytest
import trustme

from fivefold.store.archive import Archive, ArchiveDown, Owner
from tests.support.games import Dealer
from tests.support.postgres import Postgres, pgbouncer, run_sql
from tests.support.relay import Relay
from tests.support.waiting import until

GAMES = "SELECT count(*) FROM games"
BUSY = "SELECT query FROM pg_stat_activity WHERE application_name LIKE 'fivefold %'"
SERVICE_PATIENCE = 1.5


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def server(authority):
    """The user `hosted` needs TLS and a password. A commit that waits for a standby never ends."""
    certificate = authority.issue_cert("127.0.0.1")
    settings = b"ssl = on\nsynchronous_standby_names = nobody\nsynchronous_commit = local\n"
    with Postgres() as server:
        run_sql(server.url(), "CREATE ROLE hosted SUPERUSER LOGIN PASSWORD 'Secret'")
        yield server.restart_with(
            {
                "server.crt": certificate.cert_chain_pems[0].bytes(),
                "server.key": certificate.private_key_pem.bytes(),
                "postgresql.auto.conf": settings,
                "pg_hba.conf": b"hostssl all hosted all scram-sha-256\nhost all fivefold all trust",
            }
        )


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def dealer(redis_url, url):
    """It has archived one game, and is no longer connected to the archive."""
    with Dealer(redis_url, partitions=1, archive_url=url) as dealer:
        dealer.play(dealer.player())
        dealer.archive()
        dealer.run(dealer.store.archive.aclose())
        yield dealer


@pytest.fixture
def reach(dealer):
    """Gives the archive at a URL, with a service's patience unless another is given."""
    opened, store = [], dealer.store

    def open_archive(url, patience=SERVICE_PATIENCE):
        opened.append(Archive(url, store.connection, Owner(store.id, 0, 1), patience))
        return opened[-1]

    yield open_archive
    for archive in opened:
        dealer.run(archive.aclose())


def hosted(url, query):
    return f"{url.replace('fivefold@', 'hosted:Secret@')}?{query}"


async def once_back(archive):
    async with asyncio.timeout(60):
        while True:
            with suppress(ArchiveDown):
                return await archive.fetch(GAMES)
            await asyncio.sleep(0.05)


def test_a_read_that_times_out_on_a_lock_leaves_no_backend(dealer, reach, url):
    archive = reach(url, patience=0.3)
    dealer.run(once_back(archive))
    with psycopg.connect(url) as other:
        other.execute("LOCK games")
        with pytest.raises(ArchiveDown):
            dealer.run(archive.fetch(GAMES))
        dealer.run(archive.aclose())
        until(lambda: not run_sql(url, BUSY))


def test_a_commit_that_is_given_up_stops_waiting_for_its_standby(dealer, reach, url):
    archive = reach(f"{url}?synchronous_commit=on")

    async def give_up():
        writing = asyncio.create_task(archive.write([("UPDATE identity SET one = 1", [()])]))
        waiting = f"{BUSY} AND wait_event = 'SyncRep'"
        await asyncio.to_thread(until, lambda: run_sql(url, waiting))
        writing.cancel()
        await asyncio.wait([writing])
        await archive.aclose()

    dealer.run(give_up())
    until(lambda: not run_sql(url, BUSY))


def test_a_silent_host_and_a_standby_are_passed_over(dealer, reach, url):
    with Postgres() as standby, socket.create_server(("127.0.0.1", 0)) as silent:
        run_sql(standby.url(), f"CREATE DATABASE {url.rpartition('/')[2]}")
        standby.restart_with({"standby.signal": b""})
        hosts = f"@127.0.0.1:{silent.getsockname()[1]},127.0.0.1:{standby.port},"
        assert dealer.run(once_back(reach(url.replace("@", hosts)))) == [(1,)]


def test_a_far_server_is_reached_however_long_its_login_takes(dealer, reach, server, url):
    with Relay(server.port, delay=0.065) as relay:
        far = hosted(url, "sslmode=require").replace(f":{server.port}/", f":{relay.port}/")
        # A login takes more round trips than fit in this.
        assert dealer.run(once_back(reach(far, patience=0.6))) == [(1,)]


def test_a_connection_that_the_server_has_closed_costs_no_read(dealer, reach, url):
    archive = reach(url, patience=30)
    dealer.run(archive.check())
    run_sql(url, BUSY.replace("query", "pg_terminate_backend(pid, 30000)"))
    assert dealer.run(archive.fetch(GAMES)) == [(1,)]


def test_behind_pgbouncer_games_are_archived_durably(postgres, redis_url, tmp_path):
    direct = postgres.new_database()
    run_sql(direct, f"ALTER DATABASE {direct.rpartition('/')[2]} SET synchronous_commit = off")
    with pgbouncer(postgres, tmp_path) as port:
        pooled = direct.replace(f":{postgres.port}/", f":{port}/")
        with Dealer(redis_url, partitions=1, archive_url=pooled) as dealer:
            for _ in range(8):
                dealer.play(dealer.player())
                dealer.archive()
            seen = "CREATE TABLE seen AS SELECT current_setting('synchronous_commit')"
            dealer.run(dealer.store.archive.write([(seen, [()])]))
    assert run_sql(direct, GAMES) == [(8,)]
    assert run_sql(direct, "SELECT * FROM seen") == [("on",)]


def test_tls_options_mean_what_they_mean_to_libpq(
    dealer, reach, url, authority, tmp_path, monkeypatch
):
    def games_at(url):
        return dealer.run(reach(url, patience=30).fetch(GAMES))

    strict = hosted(url, "sslrootcert=system&channel_binding=require")
    for refused, cause in {
        strict: "certificate verify failed",
        hosted(url, "sslrootcert=system&sslmode=require"): "weak sslmode",
        f"{url}?channel_binding=require": "without channel binding",
        hosted(url, "sslmode"): "malformed",
        hosted(url, "").replace("Secret", "Secret%zz"): "malformed",
    }.items():
        with pytest.raises(ArchiveDown, match=cause) as refusal:
            games_at(refused)
        assert "Secret" not in str(refusal.value)
    authority.cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    assert games_at(strict) == [(1,)]
    with pytest.raises(ArchiveDown, match="does not match host name"):
        games_at(strict.replace("127.0.0.1", "localhost"))


def test_other_options_are_settings_of_the_server(dealer, reach, url):
    archive = reach(f"{url}?search_path=mine,%20public&connect_timeout=9", patience=30)
    assert dealer.run(archive.fetch("SHOW search_path")) == [("mine, public",)]
