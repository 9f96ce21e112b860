"""Sends the links that reset a password or confirm an address."""

import asyncio
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import urlsplit

import aiosmtplib
import structlog

from fivefold import domains
from fivefold.api.views import Player
from fivefold.players.accounts import Account
from fivefold_gateway.accounts import smtp
from fivefold_gateway.accounts.smtp_failures import explain
from fivefold_gateway.settings import GatewaySettings

RESET_LIFE_MS = 3600 * 1000
CONFIRMATION_LIFE_MS = 3 * 24 * 3600 * 1000

# By the page of the site that the link opens.
_TEXTS = {
    "reset": {
        "en": (
            "Your Fivefold password",
            "Open this link within an hour to choose a new password:\n\n{link}\n\n"
            "If you did not ask for it, do nothing, and your password stays as it is.\n",
        ),
        "bg": (
            "Вашата парола за Fivefold",
            "Отворете тази връзка до един час, за да изберете нова парола:\n\n{link}\n\n"
            "Ако не сте я поискали, не правете нищо и паролата ви остава същата.\n",
        ),
    },
    "confirm": {
        "en": (
            "Confirm your address for Fivefold",
            "Open this link within three days to confirm your e-mail address:\n\n{link}\n\n"
            "It is for the player {name}. "
            "If you did not give this address to Fivefold, do nothing.\n",
        ),
        "bg": (
            "Потвърдете адреса си за Fivefold",
            "Отворете тази връзка до три дни, за да потвърдите имейла си:\n\n{link}\n\n"
            "Тя е за играча {name}. "
            "Ако не сте давали този адрес на Fivefold, не правете нищо.\n",
        ),
    },
}

log = structlog.get_logger()


class Mailer:
    def __init__(self, settings: GatewaySettings) -> None:
        self._relay = smtp.parse(settings.smtp_url or "")
        self._site = settings.public_url.rstrip("/")
        host = urlsplit(self._site).hostname or "localhost"
        self._domain = f"[IPv6:{host}]" if ":" in host else domains.to_ascii(host)
        name, sender = parseaddr(settings.mail_from or "")
        self._sender = _mailbox(sender or f"fivefold@{self._domain}", name)
        self._sending: set[asyncio.Task[None]] = set()
        if self._relay.has_unknown_options:
            log.warning("--smtp-url has an option that is ignored", known=", ".join(smtp.OPTIONS))

    def send_reset(self, account: Account, code: str, language: str) -> None:
        self._post("reset", account.unmasked, account.email or "", code, language)

    def send_confirmation(self, player: Player, address: str, code: str, language: str) -> None:
        self._post("confirm", player, address, code, language)

    def _post(self, page: str, player: Player, address: str, code: str, language: str) -> None:
        """In the background, so that the reply's time does not tell who has an account."""
        task = asyncio.create_task(self._send(page, player, address, code, language))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _send(
        self, page: str, player: Player, address: str, code: str, language: str
    ) -> None:
        subject, text = _TEXTS[page].get(language.strip().lower()[:2], _TEXTS[page]["en"])
        mail = EmailMessage()
        try:
            recipient = _mailbox(address)
            mail["From"], mail["To"], mail["Subject"] = self._sender, recipient, subject
            mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain=self._domain)
            mail.set_content(text.format(link=f"{self._site}/#/{page}/{code}", name=player.name))
            await smtp.send(self._relay, mail, self._sender.addr_spec, recipient.addr_spec)
        except (aiosmtplib.SMTPException, OSError, ValueError, MessageError) as error:
            log.error(
                f"could not send a {page} link",
                player=player.id,
                reason=type(error).__name__,
                cause=explain(error),
                server=f"{self._relay.host}:{self._relay.port}",
            )


def _mailbox(address: str, name: str = "") -> Address:
    """With its domain in ASCII, which every server takes."""
    local, _, domain = address.rpartition("@")
    return Address(name, local.strip('"'), domains.to_ascii(domain))
