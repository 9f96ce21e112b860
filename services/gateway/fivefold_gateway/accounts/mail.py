"""Sends password reset links."""

import asyncio
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import SplitResult, unquote, urlsplit

import aiosmtplib
import structlog

from fivefold.store.accounts import Account
from fivefold_gateway.settings import GatewaySettings

RESET_LIFE_MS = 3600 * 1000

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_TEXTS = {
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
}

log = structlog.get_logger()


def smtp_address(url: str) -> SplitResult:
    """Raises `ValueError`."""
    parts = urlsplit(url.strip())
    if parts.scheme not in _PORTS or not parts.hostname or parts.port == 0:
        raise ValueError("write smtp://HOST:PORT, smtp+starttls://… or smtps://…")
    return parts


class Mailer:
    def __init__(self, settings: GatewaySettings) -> None:
        self._server = smtp_address(settings.smtp_url or "")
        self._site = settings.public_url.rstrip("/")
        self._host = urlsplit(self._site).hostname
        self._sender = settings.mail_from or f"fivefold@{self._host}"
        self._sending: set[asyncio.Task[None]] = set()

    def send_reset(self, account: Account, code: str, language: str) -> None:
        """In the background, so that the reply's time does not tell who has an account."""
        task = asyncio.create_task(self._send(account, code, language))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _send(self, account: Account, code: str, language: str) -> None:
        subject, text = _TEXTS.get(language.strip().lower()[:2], _TEXTS["en"])
        server, mail = self._server, EmailMessage()
        try:
            mail["From"], mail["To"], mail["Subject"] = self._sender, account.email, subject
            mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain=self._host)
            mail.set_content(text.format(link=f"{self._site}/#/reset/{code}"))
            await aiosmtplib.send(
                mail,
                hostname=server.hostname,
                port=server.port or _PORTS[server.scheme],
                username=unquote(server.username) if server.username else None,
                password=unquote(server.password) if server.password else None,
                use_tls=server.scheme == "smtps",
                start_tls=True if server.scheme == "smtp+starttls" else None,
                timeout=20,
            )
        except (aiosmtplib.SMTPException, OSError, ValueError) as error:
            # The error's text may quote the address.
            log.error("could not send a reset link", player=account.id, reason=type(error).__name__)
