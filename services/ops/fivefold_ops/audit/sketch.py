"""A small summary of a set, from which a few differences to another set can be read back.

It is an invertible Bloom lookup table: each item is XORed into four cells, so equal items cancel,
and a cell that is left with one item shows it. It only names differences; it proves nothing.
"""

from hashlib import sha256

ITEM_BYTES = 32

_CHECK_BYTES = 8
_CELL_BYTES = ITEM_BYTES + _CHECK_BYTES
_ROWS, _COLUMNS = 4, 48
SKETCH_BYTES = _ROWS * _COLUMNS * _CELL_BYTES


class Sketch:
    def __init__(self, packed: bytes = bytes(SKETCH_BYTES)) -> None:
        starts = range(0, SKETCH_BYTES, _CELL_BYTES)
        self._cells = [int.from_bytes(packed[start : start + _CELL_BYTES]) for start in starts]

    def __bytes__(self) -> bytes:
        return b"".join(cell.to_bytes(_CELL_BYTES) for cell in self._cells)

    def toggle(self, item: bytes) -> None:
        hashed = sha256(item).digest()
        value = int.from_bytes(item + hashed[:_CHECK_BYTES])
        for row in range(_ROWS):
            self._cells[row * _COLUMNS + hashed[_CHECK_BYTES + row] % _COLUMNS] ^= value

    def differences(self, other: "Sketch") -> list[bytes]:
        """Items in just one of the two sets: all of up to about a hundred, and else few or none."""
        left = Sketch()
        left._cells = [one ^ two for one, two in zip(self._cells, other._cells, strict=True)]
        found: list[bytes] = []
        while len(found) < len(left._cells) and (item := left._lone_item()):
            left.toggle(item)
            found.append(item)
        return found

    def _lone_item(self) -> bytes | None:
        for cell in self._cells:
            packed = cell.to_bytes(_CELL_BYTES)
            item, check = packed[:ITEM_BYTES], packed[ITEM_BYTES:]
            if sha256(item).digest()[:_CHECK_BYTES] == check:
                return item
        return None
