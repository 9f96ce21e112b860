"""Turns a database's URL into libpq's connection string, with Fivefold's defaults."""

import os
import re
import ssl
from urllib.parse import parse_qsl

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

_SECONDS_PER_HOST = "5"


def conninfo_of(url: str) -> str:
    address, _, query = url.partition("?")
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(address).items()}
        options = dict(parse_qsl(query, strict_parsing=True))
    except (psycopg.Error, ValueError):
        # Its message may quote the password.
        raise OSError("its URL has a malformed part") from None
    # These include what the PG… variables say.
    defaults = {one.keyword.decode(): one.val for one in psycopg.pq.Conninfo.get_defaults()}
    given |= {name: value for name, value in options.items() if name in defaults}

    def chosen(name: str) -> str:
        return given.get(name) or (defaults[name] or b"").decode()

    for name in [name for name in options if name not in defaults]:
        setting = re.sub(r"[\\\s]", r"\\\g<0>", f"{name}={options[name]}")
        given["options"] = f"{chosen('options')} -c {setting}"
    given["connect_timeout"] = chosen("connect_timeout") or _SECONDS_PER_HOST
    if "," in chosen("host") and chosen("target_session_attrs") == "any":
        given.setdefault("target_session_attrs", "primary")
    # The OpenSSL that comes with psycopg does not know where this system keeps its authorities.
    authorities = ssl.get_default_verify_paths().cafile
    mode = given.get("sslmode") or os.environ.get("PGSSLMODE", "verify-full")
    if chosen("sslrootcert") == "system" and mode == "verify-full" and authorities:
        given |= {"sslrootcert": authorities, "sslmode": mode}
    return make_conninfo(**given)
