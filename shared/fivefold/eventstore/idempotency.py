"""What a command leaves on its first event, so that a repeat finds it. This is stored."""

import secrets
from hashlib import blake2b

from fivefold.eventstore import queue

KEY_HASH_BYTES = 8

SERVER = b"server"
"""BLAKE2's personalisation for the server's own keys. No client's key can give their hashes."""


def new_key() -> str:
    return secrets.token_hex(16)


def idempotency_hash(
    player: str, aggregate_id: str, key: str, command: object, namespace: bytes = b""
) -> bytes:
    """Short hashes of the key and of the command."""
    name = f"{player} {aggregate_id} {key}".encode()
    key_hash = blake2b(name, digest_size=KEY_HASH_BYTES, person=namespace).digest()
    return key_hash + blake2b(queue.encode(command), digest_size=4).digest()


def command_id(hashed: bytes) -> str:
    """How logs and replies name a command. A retry with the same key has the same id."""
    return hashed[:KEY_HASH_BYTES].hex()
