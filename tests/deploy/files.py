"""The deployment files, as their own tools read them."""

import json
import os
import re
import subprocess
from functools import cache
from unittest.mock import patch

import yaml

from fivefold_ops.cli import fivefold
from tests.support.tools import ROOT, tool

DEPLOY = ROOT / "deploy"
SERVICES = ("gateway", "game", "ranking", "delivery", "bot")


def output_of(name, *args, env=None, **details):
    done = subprocess.run(
        [tool(name), *args], env=env or {}, capture_output=True, text=True, timeout=120, **details
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def compose(profile="*", **variables):
    """Neither this shell's variables nor the checkout's .env count."""
    files = ("--file", ROOT / "docker-compose.yml", "--env-file", os.devnull)
    config = ("--profile", profile, "config", "--format", "json")
    return json.loads(output_of("docker-compose", *files, *config, env=variables))


@cache
def manifests():
    return list(yaml.safe_load_all(output_of("kustomize", "build", DEPLOY / "kubernetes")))


def manifests_of(kind):
    return {one["metadata"]["name"]: one for one in manifests() if one["kind"] == kind}


def instructions(word):
    """What follows each such instruction in the Dockerfile."""
    text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", " ")
    return re.findall(rf"^{word} +(.*)", text, re.MULTILINE)


def in_image(variables):
    """A container's variables: the image's own, then those of its service that have a value."""
    own = dict(pair.split("=") for line in instructions("ENV") for pair in line.split())
    return own | {name: value for name, value in variables.items() if value is not None}


def variables_of(service):
    return {option.envvar for option in fivefold.commands[service].params if not option.hidden}


def settings_of(args, variables=None):
    """What the real command line makes of them. Nothing is started."""
    with patch.dict(os.environ, variables or {}, clear=True):
        return fivefold.commands[args[0]].make_context(args[0], list(args[1:])).params


def listening_port(args, variables):
    """The port that other containers can reach."""
    settings = settings_of(args, in_image(variables))
    host, port = ("host", "port") if "port" in settings else ("metrics_host", "metrics_port")
    assert settings[host] == "0.0.0.0"
    return settings[port]


def store_settings(args):
    return {
        name.removeprefix("--"): value for name, value in zip(args[::2], args[1::2], strict=True)
    }
