"""Seals the seeds of sleeping games with AES-GCM, under keys that never leave Redis.

A partition's keys are a hash, by the first step that sealed with each. This is a storage contract.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fivefold.engine.sleeping import Copy
from fivefold.features.games import history
from fivefold.features.games.events import Revealing
from fivefold.features.games.keys import GamePartition
from fivefold.store.connection import Script
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_BEGIN_STEP = Script(__file__, "begin_step")
_KEY_BYTES = 32
_NONCE_BYTES = 12


def seal(key: bytes, game: str, packed: bytes, seed: bytes) -> bytes:
    """The seal also covers the game's id and events, so nobody can alter a copy unnoticed."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, seed, game.encode() + packed)


def seed_of(keys: Iterable[bytes], game: str, copy: Copy) -> bytes:
    """Returns the seed that was in force at the copy's mark. Raises `Damaged`."""
    with suppress(ValueError):
        for event in map(history.decode_event, copy.stream.events[copy.mark.version :]):
            if isinstance(event, Revealing):
                return event.seed
    nonce, sealed = copy.sealed[:_NONCE_BYTES], copy.sealed[_NONCE_BYTES:]
    for key in keys:
        with suppress(InvalidTag, ValueError):
            return AESGCM(key).decrypt(nonce, sealed, game.encode() + copy.packed)
    raise Damaged("its copy in the archive has been altered, or its sealing key is lost")


async def begin_step(
    store: Store, partition: GamePartition, *, new_key: bool = False
) -> tuple[int, bytes]:
    """Returns a new step's number and its key. No earlier step can finish from now on."""
    names, spare = [partition.archived, partition.sealing], secrets.token_bytes(_KEY_BYTES)
    args: list[bytes | int] = [spare, int(new_key)]
    number, key = await store.connection.run(_BEGIN_STEP, names, args, confirmed=True)
    return number, key


async def change_key(store: Store, partition: GamePartition) -> int:
    """Makes a new key if there is an old one, and returns the step from which it is used."""
    if not await store.connection.one(partition.sealing, "EXISTS", partition.sealing):
        return 0
    number, _ = await begin_step(store, partition, new_key=True)
    return number


async def delete_keys_before(store: Store, partition: GamePartition, step: int) -> None:
    """Deletes the keys that only steps before this one have used."""
    key = partition.sealing
    firsts = sorted(map(int, await store.connection.one(key, "HKEYS", key, confirmed=True)))
    if spent := [first for first in firsts if first <= step][:-1]:
        await store.connection.one(key, "HDEL", key, *spent)
