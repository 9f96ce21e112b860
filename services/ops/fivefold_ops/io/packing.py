"""How much a gzip file may unpack to. Deflate allows a thousand times its size, and real files
come to under twenty.
"""

GZIP = b"\x1f\x8b"

_ALWAYS = 8 * 2**20


def most_from(packed_bytes: int, ratio: int = 100) -> int:
    return _ALWAYS + ratio * packed_bytes
