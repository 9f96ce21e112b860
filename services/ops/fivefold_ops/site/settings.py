"""Reads `site.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from fivefold.api.problems import Refusal
from fivefold.api.site import Links
from fivefold.features.players.names import MAX_TITLE, clean_email
from fivefold.site.branding import DEFAULT


class Settings(Struct):
    name: str = DEFAULT.name
    links: Links = Links()
    reserved_names: tuple[str, ...] = ()
    languages: tuple[str, ...] | None = None


def read(text: str) -> Settings:
    """Raises a ValueError that names the key, or the line."""
    try:
        table = _with_keys(tomllib.loads(text), Settings.__struct_fields__)
        if isinstance(links := table.get("links"), dict):
            table["links"] = _with_keys(links, Links.__struct_fields__, "links.")
        given = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        expected, _, key = str(error).replace(" | null", "").partition(" - at `$.")
        raise ValueError(f"`{key} has the wrong type. {expected}") from None
    links = {key: _link(key, one) for key, one in msgspec.structs.asdict(given.links).items()}
    reserved = tuple(_name("reserved_names", one) for one in given.reserved_names)
    return Settings(_name("name", given.name), Links(**links), reserved, given.languages)


def _with_keys(table: Mapping[str, Any], known: Iterable[str], within: str = "") -> dict[str, Any]:
    found = {}
    for typed, value in table.items():
        if (key := typed.strip().lower().replace("-", "_")) not in known:
            keys = ", ".join(within + one for one in known)
            raise ValueError(f"`{within}{typed}` is not one of the keys {keys}")
        if key in found:
            raise ValueError(f"`{within}{key}` is given twice")
        found[key] = value
    return found


def _name(key: str, typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_TITLE or any(unicodedata.category(one) == "Cc" for one in name):
        raise ValueError(f"`{key}` needs 1 to {MAX_TITLE} visible characters, not {typed!r}")
    return name


def _link(key: str, typed: str) -> str:
    """Takes only web and mail addresses, so that no link can run a script."""
    if not (link := typed.strip()):
        return ""
    if re.fullmatch(r"[^:/]+@[^:/]+", link):
        link = f"mailto:{link}"
    try:
        parts = urlsplit(link)
        if parts.scheme == "mailto":
            clean_email(parts.path)
        elif parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(link)
        if " " in link or not link.isprintable():
            raise ValueError(link)
    except (ValueError, Refusal):
        raise ValueError(
            f"`links.{key}` must be an address such as https://example.com/{key}"
            f" or help@example.com, not {typed!r}"
        ) from None
    return parts.scheme + link[len(parts.scheme) :]
