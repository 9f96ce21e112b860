"""The messages that tell gateways which games have changed."""

import msgspec
from msgspec import Struct

Seated = list[tuple[str, tuple[str, ...]]]
"""Games, each with its players."""


class Moves(Struct, array_like=True, gc=False):
    """What one commit touched."""

    games: list[str] = []
    turns: Seated = []
    """Games that began, ended or passed the turn."""
    finished: bool = False


encode = msgspec.msgpack.Encoder().encode
decode_moves = msgspec.msgpack.Decoder(Moves).decode
decode_seated = msgspec.msgpack.Decoder(Seated).decode
