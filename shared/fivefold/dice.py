"""Dice that follow from a game's seed and the player's entropy. See docs/clients/fair-dice.md."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import count
from operator import itemgetter

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

SEED_BYTES = 32

# 252 is the largest multiple of 6 that fits in a byte; higher bytes would favour low faces.
_SKIPPED = bytes(range(252, 256))
_FACES = bytes(byte % 6 + 1 for byte in range(256))


def commitment(seed: bytes) -> bytes:
    return hashlib.sha256(seed).digest()


def throw_dice(
    seed: bytes, game: str, throw: int, entropy: str, dice: Sequence[int], held: Collection[int]
) -> tuple[int, ...]:
    """All five dice after a throw: the held ones stay, and the rest are filled left to right."""
    faces = b""
    block = 0
    while len(faces) < 5:
        mac = _keyed(seed).copy()
        mac.update(f"{game}:{throw}:{block}:{entropy}".encode("ascii"))
        faces += mac.finalize().translate(_FACES, _SKIPPED)
        block += 1
    if not held:
        return tuple(faces[:5])
    return _places(tuple(held))((*dice, *faces[:5]))


@lru_cache(1024)
def _keyed(seed: bytes) -> HMAC:
    """Setting the key takes twice as long as a throw."""
    return HMAC(seed, SHA256())


@lru_cache(64)
def _places(held: tuple[int, ...]) -> Callable[[tuple[int, ...]], tuple[int, ...]]:
    """Picks from the five old dice and the five new ones that follow them."""
    thrown = count(5)
    return itemgetter(*(place if place in held else next(thrown) for place in range(5)))
