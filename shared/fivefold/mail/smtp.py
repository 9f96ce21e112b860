"""The mail server that `--smtp-url` names, and how one message gets to it."""

import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from urllib.parse import unquote, urlsplit

import aiosmtplib

from fivefold import domains

# The first three are named as in the store's URL.
OPTIONS = ("ssl_ca_certs", "ssl_cert_reqs", "ssl_check_hostname", "allow_plaintext_password")

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_SWITCHES = {
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **dict.fromkeys(("off", "false", "no", "0"), False),
}
_CERT_REQS = {"required": True, "none": False}
_TIMEOUT_SECONDS = 20


class Unsendable(aiosmtplib.SMTPException):
    """The server lacks what the message needs. The text says what to do, and is safe to log."""


class UnsendableAddress(Unsendable):
    """The mail server lacks what this one recipient's address needs."""


@dataclass(frozen=True)
class Relay:
    scheme: str
    host: str
    port: int
    username: str
    password: str = field(repr=False)
    tls: ssl.SSLContext
    allow_plaintext_password: bool
    has_unknown_options: bool


def parse(url: str) -> Relay:
    """Raises `ValueError`, with a text that quotes no part of the password."""
    try:
        parts = urlsplit(url.strip())
        pairs = [option.partition("=") for option in parts.query.split("&") if option]
        options = {name.lower(): unquote(value) for name, _, value in pairs}
        # An @ after the host ends a password with a bare /, ? or # in it.
        stray = "@" in "".join([parts.path, parts.fragment, *options])
        if parts.scheme not in _PORTS or not parts.hostname or parts.port == 0 or stray:
            raise ValueError
        host = domains.to_ascii(parts.hostname)
    except ValueError:
        raise ValueError(
            "Write smtp://HOST:PORT, smtp+starttls://USER:PASSWORD@HOST"
            " or smtps://USER:PASSWORD@HOST, and percent-encode the password."
        ) from None
    return Relay(
        parts.scheme,
        host,
        parts.port or _PORTS[parts.scheme],
        unquote(parts.username or ""),
        unquote(parts.password or ""),
        _tls_context(options),
        _choice(options, "allow_plaintext_password", _SWITCHES, default=False),
        has_unknown_options=not options.keys() <= set(OPTIONS),
    )


async def send(relay: Relay, mail: EmailMessage, sender: str, recipient: str) -> None:
    client = aiosmtplib.SMTP(
        hostname=relay.host,
        port=relay.port,
        use_tls=relay.scheme == "smtps",
        tls_context=relay.tls,
        timeout=_TIMEOUT_SECONDS,
    )
    # It starts TLS by itself where the server offers that.
    async with client:
        if client.get_transport_info("sslcontext") is None:
            _check_plaintext(relay)
        if client.is_ehlo_or_helo_needed:
            # A server too old for EHLO gets HELO with the message.
            with suppress(aiosmtplib.SMTPHeloError):
                await client.ehlo()
        if relay.username:
            if not client.supports_extension("auth"):
                raise Unsendable(
                    "The mail server offers no sign-in here. Take the user and password out of"
                    " --smtp-url, or use the server's submission port."
                )
            await client.login(relay.username, relay.password)
        if not client.supports_extension("smtputf8"):
            _check_ascii(sender, recipient)
        needs_utf8 = not (sender + recipient).isascii()
        takes_8_bits = client.supports_extension("8bitmime")
        # `send_message` would cut a long raw header into encoded words, which spoils a URL.
        policy = SMTP.clone(
            refold_source="none", utf8=needs_utf8, cte_type="8bit" if takes_8_bits else "7bit"
        )
        options = ["SMTPUTF8"] * needs_utf8 + ["BODY=8BITMIME"] * takes_8_bits
        await client.sendmail(
            sender, [recipient], mail.as_bytes(policy=policy), mail_options=options
        )


def _check_plaintext(relay: Relay) -> None:
    if relay.scheme == "smtp+starttls":
        raise Unsendable(
            "The mail server does not offer STARTTLS. Check the port in --smtp-url, or write"
            " smtps:// if it speaks TLS from the start."
        )
    if relay.username and not relay.allow_plaintext_password:
        raise Unsendable(
            "The mail server does not offer STARTTLS, so the password was not sent. Use a port"
            " with TLS, or add ?allow_plaintext_password=true to --smtp-url to send it in clear."
        )


def _check_ascii(sender: str, recipient: str) -> None:
    if not sender.isascii():
        raise Unsendable(
            "The sender has letters outside ASCII before its @, and the mail server does not offer"
            " SMTPUTF8. Give another --mail-from, or turn SMTPUTF8 on at the server."
        )
    if not recipient.isascii():
        raise UnsendableAddress(
            "The player's address has letters outside ASCII before its @, and the mail server does"
            " not offer SMTPUTF8. Turn that on at the server, or run"
            " `fivefold player reset-password`."
        )


def _tls_context(options: dict[str, str]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if (authority := options.get("ssl_ca_certs")) is not None:
        try:
            context.load_verify_locations(Path(authority).expanduser())
        except (OSError, RuntimeError):
            raise ValueError(
                f"Its ssl_ca_certs, {authority!r}, must be a readable file of PEM certificates."
            ) from None
    verify = _choice(options, "ssl_cert_reqs", _CERT_REQS, default=True)
    check_hostname = _choice(options, "ssl_check_hostname", _SWITCHES, default=True)
    context.check_hostname = verify and check_hostname
    context.verify_mode = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
    return context


def _choice(options: dict[str, str], name: str, values: dict[str, bool], *, default: bool) -> bool:
    if name not in options:
        return default
    if (chosen := values.get(options[name].lower())) is None:
        raise ValueError(f"Its {name} must be one of {', '.join(values)}.")
    return chosen
