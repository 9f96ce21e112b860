"""What a command leaves on its first event, so that a repeat finds it. This is stored."""

import secrets
from functools import cache
from hashlib import blake2b

from fivefold.engine import queue

KEY_HASH_BYTES = 8

SERVER = b"server"
"""BLAKE2's personalisation for the server's own keys. No client's key can give their hashes."""

_COMMAND_HASH = blake2b(digest_size=4)


def new_key() -> str:
    return secrets.token_hex(16)


def idempotency_hash(
    player: str, aggregate_id: str, key: str, command: object, namespace: bytes = b""
) -> bytes:
    """Short hashes of the key and of the command."""
    # A copy of a hash that has begun is quicker than a new one.
    of_key, of_command = _key_hash(namespace).copy(), _COMMAND_HASH.copy()
    of_key.update(f"{player} {aggregate_id} {key}".encode())
    of_command.update(queue.encode(command))
    return of_key.digest() + of_command.digest()


@cache
def _key_hash(namespace: bytes) -> blake2b:
    return blake2b(digest_size=KEY_HASH_BYTES, person=namespace)


def command_id(hashed: bytes) -> str:
    """How logs and replies name a command. A retry with the same key has the same id."""
    return hashed[:KEY_HASH_BYTES].hex()
