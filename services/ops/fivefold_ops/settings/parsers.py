"""Reads settings as people type them. Each raises `ValueError` with what to write instead."""

import ipaddress
import re
import shutil
from email.utils import parseaddr
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from fivefold import domains
from fivefold_gateway.settings import DEFAULT_RATES, Rate

_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_SWITCHES = {
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **dict.fromkeys(("off", "false", "no", "0"), False),
}
_WEB_PORTS = {"http": 80, "https": 443}
_LEAST_MEMORY = 4 * 2**20


def switch(text: str) -> bool:
    if (on := _SWITCHES.get(text.strip().lower())) is None:
        raise ValueError(f"{text!r} is neither on nor off")
    return on


def path(text: str) -> Path:
    if not text.strip():
        raise ValueError("it is empty; write a path, or . for this folder")
    try:
        return Path(text.strip()).expanduser().absolute()
    except RuntimeError:
        raise ValueError(f"{text!r} names an unknown home folder; write the whole path") from None


def program(text: str) -> Path:
    return path(shutil.which(text.strip()) or text)


def time_zone(text: str) -> str:
    wanted = text.strip().replace(" ", "_").casefold()
    for zone in available_timezones() - {"localtime"}:
        if zone.casefold() == wanted:
            return zone
    raise ValueError(f"{text!r} is no IANA time zone; write one such as Europe/Sofia or UTC")


def size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([kmgt]?)i?b?", text.strip().lower())
    if not match or (count := int(float(match[1]) * _UNITS[match[2]])) >= 2**63:
        raise ValueError(f"{text!r} is no size; write one such as 512MB or 4GB")
    return count


def memory(text: str) -> int:
    if 0 < (count := size(text)) < _LEAST_MEMORY:
        raise ValueError(f"{count} bytes hold no store; write a size such as 512MB, or 0 for any")
    return count


def web_address(text: str) -> str:
    """Returns the address with an ASCII host, for mail headers, and without its query."""
    parts = urlsplit(text.strip())
    if (
        parts.scheme not in _WEB_PORTS
        or not parts.hostname
        or parts.port == 0
        or re.search(r"\s", text.strip())
    ):
        raise ValueError(f"{text!r} is no web address; write one such as https://dice.example")
    user, at, host = parts.netloc.rpartition("@")
    name, colon, port = host.partition(":")
    place = user + at + domains.to_ascii(name) + colon + port
    return f"{parts.scheme}://{place}{parts.path}".rstrip("/")


def sender(text: str) -> str:
    if not text.strip().isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(text)[1]):
        raise ValueError(f"{text!r} is no sender; write one such as Fivefold <dice@example.org>")
    domains.to_ascii(parseaddr(text)[1].rpartition("@")[2])
    return text.strip()


def origins(text: str) -> tuple[str, ...]:
    return tuple(one if one == "*" else _origin(one) for one in _items(text))


def networks(text: str) -> tuple[str, ...]:
    return tuple(_network(one) for one in _items(text))


def modules(text: str) -> tuple[str, ...]:
    return tuple(item.removesuffix(".py") for item in _items(text))


def words(text: str) -> tuple[str, ...]:
    return tuple(_items(text))


def rates(text: str) -> dict[str, Rate]:
    found = {}
    for item in _items(re.sub(r"\s*([=/])\s*", r"\1", text.lower().replace("-", "_"))):
        match = re.fullmatch(r"(\w+)=([1-9]\d{0,8})/([1-9]\d{0,5})s?", item)
        if not match or match[1] not in DEFAULT_RATES:
            names = ", ".join(DEFAULT_RATES)
            raise ValueError(f"{item!r} is not NAME=COUNT/SECONDS with a name among {names}")
        found[match[1]] = Rate(int(match[2]), int(match[3]))
    return found


def replicas(text: str) -> int | None:
    """None stands for `auto`."""
    if (typed := text.strip().lower()) == "auto":
        return None
    if not (typed.isascii() and typed.isdecimal() and len(typed) < 4):
        raise ValueError(f"{text!r} is neither auto nor a number of replicas")
    return int(typed)


def as_text(value: object) -> str:
    """Turns a parsed setting back into text, for a child process."""
    if isinstance(value, dict):
        return ",".join(f"{name}={most}/{seconds}" for name, (most, seconds) in value.items())
    return ",".join(value) if isinstance(value, tuple) else str(value)


def _origin(text: str) -> str:
    """Returns the origin as a browser sends it, with no path and no default port."""
    parts = urlsplit(web_address(text))
    host = parts.hostname or ""
    port = "" if parts.port in (None, _WEB_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://[{host}]{port}" if ":" in host else f"{parts.scheme}://{host}{port}"


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(re.sub(r"[\[\]]", "", text), strict=False))
    except ValueError:
        hint = "write one such as 127.0.0.1 or 10.0.0.0/8"
        raise ValueError(f"{text!r} is no IP address or network; {hint}") from None


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
