"""Reads settings as people type them. Each raises `ValueError` with what to write instead."""

import ipaddress
import re
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from fivefold_gateway.settings import DEFAULT_RATES, Rate

_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


def time_zone(text: str) -> str:
    wanted = text.strip().replace(" ", "_").casefold()
    for zone in available_timezones() - {"localtime"}:
        if zone.casefold() == wanted:
            return zone
    raise ValueError(f"{text!r} is no IANA time zone; write one such as Europe/Sofia or UTC")


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]?)i?b?", text.strip().lower())
    if not match:
        raise ValueError(f"{text!r} is no size; write one such as 512MB or 4GB")
    return int(float(match[1]) * _UNITS[match[2]])


def web_address(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{text!r} is no web address; write one such as https://dice.example")
    return parts.geturl().rstrip("/")


def origins(text: str) -> tuple[str, ...]:
    return tuple(one if one == "*" else web_address(one).lower() for one in _items(text))


def networks(text: str) -> tuple[str, ...]:
    return tuple(str(ipaddress.ip_network(one, strict=False)) for one in _items(text))


def rates(text: str) -> dict[str, Rate]:
    found = {}
    for item in _items(re.sub(r"\s*([=/])\s*", r"\1", text.lower().replace("-", "_"))):
        match = re.fullmatch(r"(\w+)=([1-9]\d{0,8})/([1-9]\d{0,5})s?", item)
        if not match or match[1] not in DEFAULT_RATES:
            names = ", ".join(DEFAULT_RATES)
            raise ValueError(f"{item!r} is not NAME=COUNT/SECONDS with a name among {names}")
        found[match[1]] = Rate(int(match[2]), int(match[3]))
    return found


def as_text(value: object) -> str:
    """The way back, for handing a setting to a child process."""
    if isinstance(value, dict):
        return ",".join(f"{name}={most}/{seconds}" for name, (most, seconds) in value.items())
    return ",".join(value) if isinstance(value, tuple) else str(value)


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()
