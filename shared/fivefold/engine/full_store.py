"""What still runs when the store's memory is full: whatever lets something leave it."""

import hashlib

from fivefold.store.connection import Script


class EvenIfFull(Script):
    """A script that has no flags, with the right to pass `maxmemory`."""

    def __init__(self, module_file: str, name: str) -> None:
        super().__init__(module_file, name)
        self.text = self.text.replace(b"#!lua\n", b"#!lua flags=allow-oom\n", 1)
        self.sha = hashlib.sha1(self.text, usedforsecurity=False).hexdigest()


def frees_room(command: object) -> bool:
    """Whether a command ends something. Its class says so with the attribute `frees_room`."""
    return getattr(command, "frees_room", False)
