"""Players' session tokens and mailed codes."""

import hashlib
import secrets


def new_secret(player: str, ends_at: int | None = None) -> str:
    """Makes a token or a reset code. It names its player, so one read finds and checks it.

    It also carries its end, which its stored hash keeps anybody from changing.
    """
    return f"{player}.{secrets.token_hex(24)}{f'.{ends_at}' if ends_at else ''}"


def end_of(token: str) -> int | None:
    """When a genuine token expires, if it does."""
    _, _, *end = token.split(".")
    return int(end[0]) if end else None


def secret_hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def holder_of(secret: str) -> str:
    """The player whom a token or a code names."""
    return secret.partition(".")[0]
