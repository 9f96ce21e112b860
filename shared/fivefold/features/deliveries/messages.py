"""What waits in an outbox. This is a storage contract."""

import hashlib

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api.deliveries import Delivery

TEST = "Test"


class Message(Struct, frozen=True, omit_defaults=True):
    id: str
    """The same on each try, and whenever the same event is taken in again."""
    type: str
    body: str
    tries: int = 0
    tried_at: int = 0
    failure: str = ""
    first_tried_at: int = 0

    def view(self) -> Delivery:
        tried_at = times.to_text(self.tried_at)
        return Delivery(self.id, self.type, tried_at, self.tries, self.failure or None)


class Mail(Struct, frozen=True):
    """The body of a message for the mail server. Address and secrets are looked up at each try."""

    player: str
    language: str = ""
    expires_at: int = 0
    """That of a link, which tells it from a newer one."""
    reminded_at: int = 0
    """The same for a reminder."""


encode = msgspec.json.encode
decode = msgspec.json.Decoder(Message).decode


def webhook_message(kind: str, at: int, data: object, identity: object = None) -> Message:
    """`identity` is for what the server does again after a restore, and so at another time."""
    body = encode({"type": kind, "timestamp": times.to_text(at), "data": data})
    return Message(_id_for(encode([kind, identity]) if identity else body), kind, body.decode())


def mail_message(kind: str, mail: Mail, at: int) -> Message:
    return Message(_id_for(encode([kind, mail, at])), kind, encode(mail).decode())


def _id_for(content: bytes) -> str:
    return f"msg_{hashlib.sha256(content).hexdigest()[:32]}"
