"""Players' session tokens and mailed codes."""

import hashlib
import secrets


def new_secret(player: str) -> str:
    """Makes a token or a reset code. It names its player, so one read finds and checks it."""
    return f"{player}.{secrets.token_hex(24)}"


def secret_hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def holder_of(secret: str) -> str:
    """The player whom a token or a code names."""
    return secret.partition(".")[0]
