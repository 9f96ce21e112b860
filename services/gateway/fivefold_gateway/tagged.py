"""Bodies with their entity tags, by which a client says that it has one already."""

import hashlib
from typing import NamedTuple, Self


class Tagged(NamedTuple):
    content: bytes
    etag: str

    @classmethod
    def of(cls, content: bytes) -> Self:
        """The tag follows from the content, so every gateway gives the same one."""
        return cls(content, f'"{hashlib.sha256(content).hexdigest()[:24]}"')


def is_known(etag: str, if_none_match: str) -> bool:
    """A proxy may have marked the tag as weak, which makes no difference to a GET."""
    return etag in if_none_match or if_none_match.strip() == "*"
