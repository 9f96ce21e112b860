"""docker-compose.yml and the image's files. test_rehearsal.py runs what they describe."""

import ipaddress
import json
import tomllib

import pytest
from docker.utils import exclude_paths

from tests.deploy.files import (
    SERVICES,
    compose,
    in_image,
    instructions,
    listening_port,
    settings_of,
    variables_of,
)
from tests.support.tools import ROOT

OURS = [*SERVICES, *(f"{name}-pool" for name in SERVICES)]


def service(name):
    return compose()["services"][name]


def test_without_a_profile_it_is_one_of_each_with_the_store_and_the_archive():
    assert set(compose("")["services"]) == {"store", "archive", *SERVICES}
    built = {name for name, one in compose()["services"].items() if "build" in one}
    assert built == {*OURS, "backup", "mirror"}


def test_backups_go_to_a_volume_of_their_own_or_to_a_folder_of_the_host():
    one = compose(FIVEFOLD_BACKUP_KEEP="7")["services"]["backup"]
    settings = settings_of(one["command"], in_image(one["environment"]))
    assert (str(settings["into"]), settings["every"], settings["keep"]) == (
        "/data/backups",
        3600,
        7,
    )
    assert [(at["source"], at["target"]) for at in one["volumes"]] == [("backups", "/data")]
    [volume] = compose(BACKUPS="/srv/backups")["services"]["backup"]["volumes"]
    assert (volume["type"], volume["source"]) == ("bind", "/srv/backups")


def test_the_mirror_writes_to_a_volume_of_its_own_and_gets_no_password():
    one = compose(STORE_PASSWORD="secret", ARCHIVE_PASSWORD="secret")["services"]["mirror"]
    settings = settings_of(one["command"], in_image(one["environment"]))
    assert settings["into"] == "sqlite:/data/mirror.sqlite3"
    assert [(volume["source"], volume["target"]) for volume in one["volumes"]] == [
        ("mirror", "/data")
    ]
    assert "secret" not in json.dumps(one)


@pytest.mark.parametrize("name", OURS)
def test_a_service_is_checked_on_the_port_that_its_command_opens(name):
    one = service(name)
    port = listening_port(one["command"], one["environment"])
    assert one["healthcheck"]["test"][2].startswith(f"http://127.0.0.1:{port}/")
    assert all(published["target"] == port for published in one.get("ports", []))


@pytest.mark.parametrize("name", OURS)
def test_every_variable_is_a_setting_and_every_setting_can_be_given(name):
    one = service(name)
    fixed = {"DATA", "HOST", "PORT", "URL", "METRICS_HOST", "METRICS_PORT", "REDIS_SERVER", "JSON"}
    free = variables_of(one["command"][0]) - {f"FIVEFOLD_{end}" for end in fixed}
    assert set(one["environment"]) - {"no_proxy"} == free


def test_settings_from_the_shell_reach_the_services():
    url = "redis+cluster://one:7000"
    gateway = compose(FIVEFOLD_CAPTCHA="off", FIVEFOLD_REDIS_URL=url)["services"]["gateway-pool"]
    settings = settings_of(gateway["command"], in_image(gateway["environment"]))
    assert (settings["captcha"], settings["rate_limits"]) == (False, True)
    assert settings["redis_url"] == url


@pytest.mark.parametrize("name", OURS)
def test_a_service_is_given_the_archive_and_does_not_wait_for_it(name):
    one = compose(ARCHIVE_PASSWORD="6b")["services"][name]
    settings = settings_of(one["command"], in_image(one["environment"]))
    assert settings["archive_url"] == "postgresql://fivefold:6b@archive:5432/fivefold"
    assert "archive" not in one["depends_on"]
    off = compose(FIVEFOLD_ARCHIVE_URL="off")["services"][name]
    assert off["environment"]["FIVEFOLD_ARCHIVE_URL"] == "off"


def test_only_the_proxy_is_open_to_other_machines():
    published = {
        name: {port.get("host_ip") for port in one["ports"]}
        for name, one in compose()["services"].items()
        if "ports" in one
    }
    local = {name: {"127.0.0.1"} for name in ("gateway", "prometheus", "grafana")}
    assert published == {"proxy": {None}, **local}
    for name in ("store", "archive"):
        assert not set(service("proxy")["networks"]) & set(service(name)["networks"])


def test_no_other_container_can_get_the_address_that_gateways_trust():
    address = service("proxy")["networks"]["edge"]["ipv4_address"]
    [edge] = compose()["networks"]["edge"]["ipam"]["config"]
    assert service("gateway-pool")["environment"]["FIVEFOLD_TRUSTED_PROXIES"] == address
    assert ipaddress.ip_address(address) in ipaddress.ip_network(edge["subnet"])
    assert ipaddress.ip_address(address) not in ipaddress.ip_network(edge["ip_range"])


def test_nothing_runs_as_root():
    assert instructions("USER") == ["10001:10001"]
    assert [service(name).get("user") for name in OURS] == [None] * len(OURS)
    assert (service("store")["user"], service("proxy")["user"]) == ("redis", "10001:10001")
    assert service("archive")["user"] == "postgres"


@pytest.mark.parametrize("name", ["store", *OURS])
def test_the_data_folder_is_a_named_volume(name):
    [volume] = [one for one in service(name)["volumes"] if not one.get("read_only")]
    assert (volume["type"], volume["target"]) == ("volume", in_image({})["FIVEFOLD_DATA"])
    assert volume["source"] in compose()["volumes"]


@pytest.mark.parametrize("name", ["gateway", "gateway-pool", "delivery", "delivery-pool"])
def test_a_site_folder_reaches_the_services_that_read_it(name):
    one = compose(SITE_FOLDER="/srv/club")["services"][name]
    mounts = {mount["target"]: mount["source"] for mount in one["volumes"]}
    assert mounts[one["environment"]["FIVEFOLD_SITE"]] == "/srv/club"


def test_every_mounted_file_exists():
    mounts = [mount for one in compose()["services"].values() for mount in one["volumes"]]
    files = [ROOT / mount["source"] for mount in mounts if mount["type"] == "bind"]
    assert files
    assert [file for file in files if not file.exists()] == []


def test_the_image_alone_is_checked_on_the_port_that_it_opens():
    [command], [check] = instructions("CMD"), instructions("HEALTHCHECK")
    port = listening_port(json.loads(command), {})
    assert instructions("EXPOSE") == [str(port)]
    assert json.loads(check.partition("CMD")[2]) == ["probe", f"http://127.0.0.1:{port}/readyz"]


def test_the_image_sets_only_real_settings():
    assert set(in_image({})) - set().union(*map(variables_of, SERVICES)) == {"PATH"}


def test_the_build_gets_the_files_that_it_needs_and_no_others():
    patterns = (ROOT / ".dockerignore").read_text().splitlines()
    context = exclude_paths(str(ROOT), [line for line in patterns if not line.startswith("#")])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {word for word in instructions("RUN")[0].split() if word.endswith((".txt", ".py"))}
    needed |= {"pyproject.toml", project["project"]["readme"]}
    files = (path for folder in wheel["only-include"] for path in (ROOT / folder).rglob("*.*"))
    needed |= {str(path.relative_to(ROOT)) for path in files if path.suffix != ".pyc"}
    assert needed <= context
    assert [path for path in context if path.startswith((".git", "tests")) or ".pyc" in path] == []
