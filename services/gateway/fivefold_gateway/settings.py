"""What an operator can set for a gateway. `fivefold gateway --help` explains each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from fivefold.site.branding import DEFAULT, Branding


class Rate(NamedTuple):
    most: int
    seconds: int


DEFAULT_RATES: Mapping[str, Rate] = {
    "guests": Rate(120, 60),
    "captchas": Rate(60, 60),
    "registrations": Rate(30, 60),
    "sign_ins": Rate(30, 60),
    "resets": Rate(10, 3600),
    "renames": Rate(10, 3600),
    "exports": Rate(10, 3600),
    "challenges": Rate(60, 60),
    "tournaments": Rate(20, 3600),
    "reports": Rate(20, 3600),
    "commands": Rate(1000, 10),
}


class GatewaySettings(Struct, frozen=True):
    public_url: str
    tables: Path
    """Where the solver keeps its tables."""
    branding: Branding = DEFAULT
    rate_limits: bool = True
    rates: Mapping[str, Rate] = {}
    """Those that differ from `DEFAULT_RATES`."""
    captcha: bool = True
    guests: bool = True
    registration: bool = True
    access: Literal["public", "members"] = "public"
    max_in_flight: int = 5000
    max_watches: int = 20_000
    send_timeout: int = 30
    trusted_proxies: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    smtp_url: str | None = None
    mail_from: str | None = None
    oidc_issuer: str | None = None
    oidc_audience: tuple[str, ...] | None = None
    worker_metrics: Path | None = None
    """A folder in which workers leave their metrics."""
