"""Before format 3, a backup had two kinds of chunk for invitations alone.

The backup of a store that has not been migrated still gets them, so that its release can read it.
"""

from typing import Annotated

from msgspec import Meta, Raw
from msgspec.msgpack import Decoder, decode, encode

from fivefold.features.invitations.history import PARTITION, SECRET

_GONE_IN_FORMAT = 3
_OLD_LOG, _OLD_STATE, _LOG, _CHECKPOINTS, _SOURCE = 6, 7, 10, 11, 13

# The fields stay packed, since the file has not been checked yet.
_unpack = Decoder(Annotated[list[Raw], Meta(max_length=3)]).decode


def upgraded(chunk: bytes) -> list[bytes]:
    """Today's chunks for one of any format."""
    if _tag_of(chunk) == _OLD_LOG:
        _, entries = _unpack(chunk)
        return [encode([_LOG, PARTITION.tag, entries])]
    if _tag_of(chunk) == _OLD_STATE:
        _, secret, checkpoints = _unpack(chunk)
        source = [] if bytes(secret) == encode(b"") else [encode([_SOURCE, SECRET, secret])]
        return [*source, encode([_CHECKPOINTS, PARTITION.tag, checkpoints])]
    return [chunk]


def for_format(version: int, chunk: bytes) -> bytes:
    if version < _GONE_IN_FORMAT and (tag := _tag_of(chunk)) in (_LOG, _CHECKPOINTS, _SOURCE):
        _, owner, content = _unpack(chunk)
        if decode(owner) == SECRET:
            return encode([_OLD_STATE, content, {}])
        if decode(owner) == PARTITION.tag:
            return encode([_OLD_LOG, content] if tag == _LOG else [_OLD_STATE, b"", content])
    return chunk


def _tag_of(chunk: bytes) -> int:
    """A chunk is a short array, so its tag is its second byte."""
    return int.from_bytes(chunk[1:2])
