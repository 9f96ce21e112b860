"""Says why a mail was not sent, and what to do.

A server's own words are never repeated, since they may quote the address or the password.
"""

import os
import re
import socket
import ssl

import aiosmtplib

from fivefold.features.deliveries.outcomes import Outcome
from fivefold.mail.smtp import Unsendable, UnsendableAddress

# OpenSSL's X509_V_ERR_* numbers.
_OUT_OF_DATE = (9, 10)
_OTHER_HOST = (62, 64)
_STRICT_ONLY = range(78, 95)

_NOT_THE_RECIPIENT = (421, 530)
"""The server is closing down, or wants a login."""

_OPT_OUT = "or add ?ssl_cert_reqs=none to --smtp-url to check nothing."
_REFUSALS: dict[type[aiosmtplib.SMTPResponseException], tuple[str, str]] = {
    aiosmtplib.SMTPAuthenticationError: (
        "the user or password",
        "Check both in --smtp-url, where they must be percent-encoded.",
    ),
    aiosmtplib.SMTPSenderRefused: (
        "the sender",
        "Give a --mail-from that it may send as, and a user and password if it needs them.",
    ),
    aiosmtplib.SMTPRecipientRefused: (
        "the player's address",
        "Check that it relays for this host or user, or run `fivefold player reset-password`.",
    ),
    aiosmtplib.SMTPDataError: ("the message", "Its own log says why."),
}


def outcome_of(error: BaseException) -> Outcome:
    """After a 5xx, SMTP forbids the same request again."""
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        error = error.recipients[0]
    is_unwritable = not isinstance(error, aiosmtplib.SMTPException | OSError)
    if is_unwritable or isinstance(error, UnsendableAddress):
        return Outcome("bounced", explain(error))
    code = error.code if isinstance(error, aiosmtplib.SMTPResponseException) else 0
    if isinstance(error, aiosmtplib.SMTPRecipientRefused) and code not in _NOT_THE_RECIPIENT:
        return Outcome("bounced" if code >= 500 else "deferred", explain(error))
    return Outcome("refused" if code >= 500 else "failed", explain(error))


def explain(error: BaseException) -> str:
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        error = error.recipients[0]
    if isinstance(error, aiosmtplib.SMTPResponseException):
        return _refusal(error)
    if isinstance(error, Unsendable):
        return error.message
    if isinstance(error, TimeoutError):
        return (
            "The mail server did not answer in time. Check the host and port in --smtp-url and any"
            " firewall, and write smtps:// for a port that speaks TLS from the start."
        )
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ssl.SSLCertVerificationError):
        return _certificate(error)
    if isinstance(error, ssl.SSLError):
        return (
            f"TLS with the mail server failed ({error.reason}). smtps:// is only for a port that"
            " speaks TLS from the start, such as 465; for others write smtp+starttls://."
        )
    if isinstance(error, socket.gaierror):
        return "The mail server's name was not found. Check the host in --smtp-url."
    if isinstance(error, OSError):
        detail = f" ({os.strerror(error.errno)})" if error.errno else ""
        return (
            f"The connection to the mail server failed{detail}. Check that it runs, and the scheme,"
            " host and port in --smtp-url."
        )
    if isinstance(error, aiosmtplib.SMTPException):
        return (
            "The mail server has no way to sign in that Fivefold has. Allow PLAIN, LOGIN or"
            " CRAM-MD5 there."
        )
    return "The player's address cannot be written in a mail. Run `fivefold player reset-password`."


def _refusal(error: aiosmtplib.SMTPResponseException) -> str:
    what, advice = _REFUSALS.get(
        type(error), ("the connection", "Check the port in --smtp-url, and the server's own log.")
    )
    status = re.match(r"[245]\.\d{1,3}\.\d{1,3}\b", error.message)
    code = f"{error.code} {status[0]}" if status else error.code
    return f"The mail server refused {what} with {code}. {advice}"


def _certificate(error: ssl.SSLCertVerificationError) -> str:
    if error.verify_code in _OUT_OF_DATE:
        advice = "Renew it, or check this machine's clock."
    elif error.verify_code in _OTHER_HOST:
        advice = "Use its name in --smtp-url, or add ?ssl_check_hostname=false."
    elif error.verify_code in _STRICT_ONLY:
        advice = (
            "Python 3.13 and later check certificates strictly. Make the authority again with"
            " `openssl req -x509 -addext keyUsage=critical,keyCertSign,cRLSign`, and the server's"
            f" certificate with an authorityKeyIdentifier, {_OPT_OUT}"
        )
    else:
        advice = f"Name it or its authority with ?ssl_ca_certs=/PATH.pem, {_OPT_OUT}"
    fault = error.verify_message.rstrip(".")
    return f"The mail server's certificate was refused ({fault}). {advice}"
