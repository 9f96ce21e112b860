"""How an archive is named."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from fivefold.store.connection import shown_url

OFF = "off"
SQLITE = "sqlite:"


def archive_url(text: str) -> str:
    return OFF if text.strip().lower() == OFF else database_url(text, others=", or off")


def database_url(text: str, others: str = "") -> str:
    """Gives a typed URL its one spelling. Raises `ValueError`, which never quotes the URL."""
    scheme, _, rest = text.strip().partition(":")
    if scheme.lower() in ("postgresql", "postgres") and rest.startswith("//"):
        if not _is_well_formed(f"postgresql:{rest}"):
            raise ValueError("check its port, and percent-encode / ? # @ [ ] in the password")
        return f"postgresql:{rest}"
    if scheme.lower() == "sqlite" and (path := rest.strip().removeprefix("//")):
        if path == ":memory:":
            raise ValueError("a database in memory would be lost; write sqlite:PATH")
        try:
            return f"{SQLITE}/{str(Path(path).expanduser().absolute()).lstrip('/')}"
        except RuntimeError:
            raise ValueError("its path begins with a home folder that does not exist") from None
    raise ValueError(f"write sqlite:PATH or postgresql://USER:PASSWORD@HOST/DATABASE{others}")


def shown_archive(url: str) -> str:
    return url if url.startswith(SQLITE) else shown_url(url)


def _is_well_formed(url: str) -> bool:
    """Whether the URL parses safely. If not, a part of its password might be printed as a host."""
    # `urlsplit` takes one host at a time.
    authority, *rest = re.split("[/?]", url.partition("//")[2], maxsplit=1)
    credentials, _, hosts = authority.rpartition("@")
    try:
        ports = [urlsplit(f"//{credentials}@{host}").port for host in hosts.split(",")]
    except ValueError:
        return False
    ends_early = "@" in "".join(rest) or "#" in url
    return not ends_early and "@" not in credentials and 0 not in ports
