"""Ids of players and games. Their derivations are part of the stored format."""

import re
from base64 import b32hexencode
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

MAX_PARTITIONS = 256
GAME_ID_LENGTH = 20
BOT_PREFIX = "bot-"

_GAME = re.compile(r"[0-9a-f]{2}[0-9a-v]{18}")
_IMPORTED = re.compile(r"im[0-9a-v]{18}")
_PLAYER = re.compile(r"[0-9a-v]{13}|bot-[a-z]{1,16}")


def is_game_id(text: str) -> bool:
    return _GAME.fullmatch(text) is not None


def is_imported(text: str) -> bool:
    """Whether it is the id of an imported result, which stands in for a game's but is never one."""
    return _IMPORTED.fullmatch(text) is not None


def is_player_id(text: str) -> bool:
    return _PLAYER.fullmatch(text) is not None


def is_bot(player: str) -> bool:
    return player.startswith(BOT_PREFIX)


def player_id(randomness: bytes) -> str:
    return _base32(randomness)[:13]


def game_id(
    player: str, opponents: Sequence[str], key: str, partitions: int, namespace: bytes = b""
) -> str:
    """The same player, opponents and key always name the same game, so a repeat finds it."""
    name = f"{player} {','.join(sorted(opponents))} {key}"
    # Games that count toward one limit share a partition, which makes the limit atomic.
    scope = challenge_scope([player, *opponents]) if opponents else name
    partition = int.from_bytes(_hash(scope, 4)) % partitions
    return f"{partition:02x}{_base32(_hash(name, 12, namespace))[:18]}"


def imported_id(minute: int, content: str) -> str:
    """The ids sort by their minutes, so the archive adds them at the end of its index."""
    return f"im{_base32((minute << 2).to_bytes(4))[:6]}{_base32(_hash(content, 8))[:12]}"


def partition_of(game: str) -> int:
    return int(game[:2], 16)


@lru_cache(8192)
def partition_named(text: str) -> int:
    """Returns a game's partition, or `MAX_PARTITIONS` for any other text. Every move asks."""
    return partition_of(text) if is_game_id(text) else MAX_PARTITIONS


def challenge_scope(players: Sequence[str]) -> str:
    """Whose limit a challenge counts toward: the pair's for a duel, else the challenger's."""
    return " ".join(sorted(players)) if len(players) == 2 else players[0]


def for_log(aggregate_id: str) -> dict[str, str]:
    """An invitation's whole id would let whoever reads the log take it."""
    if is_game_id(aggregate_id):
        return {"game": aggregate_id}
    return {"invitation": aggregate_id[:8]} if len(aggregate_id) == 32 else {"of": aggregate_id}


def _hash(text: str, size: int, namespace: bytes = b"") -> bytes:
    return blake2b(text.encode(), digest_size=size, person=namespace).digest()


def _base32(raw: bytes) -> str:
    return b32hexencode(raw).decode().lower()
