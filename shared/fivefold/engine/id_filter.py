"""A Bloom filter of the ids that a partition has archived. This is a storage contract.

It tells an id that was never used from one that may be in the archive, without asking the archive.
It is one Redis string of layers, each twice as large as the last, with 4 to 8 bytes for each id.
"""

from hashlib import blake2b

_FIRST_LAYER_IDS = 1024
_BITS_PER_ID = 32
BITS_SET = 8
"""For each id. A full layer then takes about 6 in a million other ids for its own."""
# With this one the string reaches Redis's limit. It takes all later ids, and slowly blurs.
_LAST_LAYER = 16


def layer_of(count: int) -> int:
    """Returns the layer of the id that is added after `count` others."""
    return min(_LAST_LAYER, (count // _FIRST_LAYER_IDS + 1).bit_length() - 1)


def layers_for(count: int) -> range:
    """Returns the layers that hold the first `count` ids."""
    return range(layer_of(count - 1) + 1)


def bits_of(aggregate_id: str, layers: range) -> list[int]:
    """Returns the offsets of an id's bits, `BITS_SET` of them in each layer."""
    digest = blake2b(aggregate_id.encode(), digest_size=4 * BITS_SET).digest()
    hashes = [int.from_bytes(digest[start : start + 4]) for start in range(0, len(digest), 4)]
    first = _FIRST_LAYER_IDS * _BITS_PER_ID
    sizes = [first << layer for layer in layers]
    return [size - first + hashed % size for size in sizes for hashed in hashes]


def is_set(bits: list[int]) -> bool:
    """Whether the id may be in the filter, given the bits at the offsets from `bits_of`."""
    return any(all(bits[start : start + BITS_SET]) for start in range(0, len(bits), BITS_SET))
