"""The unit and the Caddyfile of the manual's one machine, run as local processes."""

import configparser
import json
import os
import shlex
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
from websockets.sync.client import connect

from tests.support.players import events_of, ok
from tests.support.processes import Service, fivefold
from tests.support.redis_server import free_port
from tests.support.tables import share_tables
from tests.support.tools import ROOT, tool
from tests.support.waiting import until

pytestmark = pytest.mark.slow

FOLDER = ROOT / "deploy" / "one-machine"
UNIT = (FOLDER / "fivefold.service").read_text()


def complaints(unit, folder):
    path, program = folder / "fivefold.service", tool("systemd-analyze")
    path.write_text(unit.replace("/opt/fivefold/bin/fivefold", "/bin/true"))
    env = os.environ | {"LD_LIBRARY_PATH": str(program.parents[1] / "lib")}
    done = subprocess.run([program, "verify", path], capture_output=True, text=True, env=env)
    # It exits with 0 after a key that it ignores, and also complains of the system's own units.
    return done.returncode, [line for line in done.stderr.splitlines() if path.name in line]


def test_systemd_takes_the_unit(tmp_path):
    assert complaints(UNIT, tmp_path) == (0, [])
    assert complaints(UNIT.replace("RestartSec", "RestartAfter"), tmp_path)[1]


def test_the_site_is_served_over_https_and_backed_up(tmp_path, request):
    unit, port, backups = configparser.ConfigParser(), free_port(), tmp_path / "backups"
    unit.read_string(UNIT)
    command = unit["Service"]["ExecStart"].replace(unit["Service"]["ReadWritePaths"], str(backups))
    command = command.replace("/var/lib/fivefold", str(share_tables(tmp_path / "data")))
    limits = {
        "FIVEFOLD_RATE_LIMITS": "on",
        "FIVEFOLD_RATES": "guests=1/3600",
        "FIVEFOLD_BOTS": "off",
    }
    up = Service(tmp_path, *shlex.split(command)[1:], env=limits).start()
    request.addfinalizer(up.stop)

    # For `localhost`, Caddy is its own certificate authority.
    local = "admin off\nskip_install_trust\ndefault_bind 127.0.0.1\nauto_https disable_redirects"
    text = (FOLDER / "Caddyfile").read_text().replace("{\n", f"{{\n{local}\n", 1)
    text = text.replace("dice.example.com", f"localhost:{port}").replace(":8000", f":{up.port}")
    (tmp_path / "Caddyfile").write_text(text)
    env = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    caddy = subprocess.Popen([tool("caddy"), "run"], cwd=tmp_path, env=env)
    request.addfinalizer(lambda: (caddy.kill(), caddy.wait()))
    root = tmp_path / "caddy" / "pki" / "authorities" / "local" / "root.crt"
    until(lambda: root.exists() and "END" in root.read_text(), what="Caddy's own authority")
    tls = ssl.create_default_context(cafile=root)

    def browser(address):
        transport = httpx.HTTPTransport(verify=tls, local_address=address)
        client = httpx.Client(base_url=f"https://localhost:{port}", transport=transport, timeout=30)
        request.addfinalizer(client.close)
        return client

    def answers():
        with suppress(httpx.TransportError):
            return ana.get("/readyz").is_success

    ana, bo = browser("127.0.0.2"), browser("127.0.0.3")
    until(answers, what="HTTPS")
    token = ok(ana.post("/v1/guests"))["token"]
    # Limits go by the visitor's own address, whatever they claim.
    assert ana.post("/v1/guests", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 429
    assert bo.post("/v1/guests").status_code == 201
    for path in ("/metrics", "/console", "/v1/admin/me", "/v1//admin/me"):
        assert ana.get(path).status_code == 404, path
    with connect(f"wss://localhost:{port}/v1/ws", ssl=tls, proxy=None) as socket:
        socket.send(json.dumps({"id": "a", "type": "auth", "token": token}))
        socket.send(json.dumps({"id": "b", "type": "start", "rules": "general"}))
        game = [json.loads(socket.recv(30)) for _ in range(2)][1]["game"]
    with ana.stream("GET", f"/v1/games/{game['id']}/stream") as stream:
        assert next(events_of(stream))[1]["type"] == "GameStarted"
    until(lambda: not fivefold("restore", backups, "--dry-run").returncode, 60, "the first backup")
