"""Hands letters to the site's mail server."""

import string
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import quote, urlsplit

import aiosmtplib
import structlog

from fivefold import domains
from fivefold.features.deliveries.outcomes import DELIVERED, Outcome
from fivefold.mail import smtp
from fivefold.mail.failures import explain, outcome_of
from fivefold.mail.letters import Letter, Letters
from fivefold.site.branding import DEFAULT, Branding

log = structlog.get_logger()


class Postman:
    def __init__(
        self, smtp_url: str, mail_from: str | None, public_url: str, branding: Branding = DEFAULT
    ) -> None:
        self.branding = branding
        self.letters = Letters(public_url.rstrip("/"), branding)
        self._relay = smtp.parse(smtp_url)
        host = urlsplit(public_url).hostname or "localhost"
        self._domain = f"[IPv6:{host}]" if ":" in host else domains.to_ascii(host)
        name, sender = parseaddr(mail_from or "")
        if not name and branding.name != DEFAULT.name:
            name = branding.name
        self._sender = _mailbox(sender or f"fivefold@{self._domain}", name)
        if self._relay.has_unknown_options:
            log.warning("--smtp-url has an option that is ignored", known=", ".join(smtp.OPTIONS))

    async def send(self, player: str, address: str, letter: Letter) -> Outcome:
        mail = EmailMessage()
        try:
            recipient = _mailbox(address)
            mail["From"], mail["To"], mail["Subject"] = self._sender, recipient, letter.subject
            mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain=self._domain)
            mail.set_content(letter.text)
            if letter.html:
                mail.add_alternative(letter.html, subtype="html")
            if letter.unsubscribe_url:
                mail.set_raw("List-Unsubscribe", f"<{_in_ascii(letter.unsubscribe_url)}>")
                mail["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
            await smtp.send(self._relay, mail, self._sender.addr_spec, recipient.addr_spec)
        except (aiosmtplib.SMTPException, OSError, ValueError, MessageError) as error:
            log.error(
                f"could not send a {letter.what}",
                player=player,
                reason=type(error).__name__,
                cause=explain(error),
                server=f"{self._relay.host}:{self._relay.port}",
            )
            return outcome_of(error)
        return DELIVERED


def _mailbox(address: str, name: str = "") -> Address:
    """Spells an address with its domain in ASCII, which every server takes."""
    local, _, domain = address.rpartition("@")
    return Address(name, local.strip('"'), domains.to_ascii(domain))


def _in_ascii(url: str) -> str:
    host = urlsplit(url).hostname or ""
    url = url if url.isascii() else url.replace(host, domains.to_ascii(host), 1)
    return quote(url, safe=string.punctuation)
