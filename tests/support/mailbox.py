"""A real mail server that keeps what it gets."""

import re
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.redis_server import free_port
from tests.support.waiting import until


def text_of(letter, kind="plain"):
    return letter.get_body([kind]).get_content()


class Mailbox:
    def __init__(self):
        self.letters, self.reply = [], "250 OK"
        """It keeps a letter whatever it replies, like a server whose 250 is lost on the way."""
        self._server = Controller(self, hostname="127.0.0.1", port=free_port(), ready_timeout=30)
        self.url = f"smtp://127.0.0.1:{self._server.port}"
        self.flags = ("--smtp-url", self.url)
        self.env = {"FIVEFOLD_SMTP_URL": self.url}

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.reply

    def take(self, address, page):
        """Waits for a letter to the address with a link to this page of the site."""

        def find():
            fitting = (one for one in self.letters if f"/#/{page}/" in text_of(one))
            return next((one for one in fitting if one["To"] == address), None)

        self.letters.remove(letter := until(find, what=f"a {page} link"))
        return letter

    def link(self, address, page):
        return re.search(r"http\S+", text_of(self.take(address, page)))[0]

    def code(self, address, page):
        return self.link(address, page).rpartition("/")[2]

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()
