"""All that is held about one player, as one JSON object. It is written piece by piece."""

from collections.abc import AsyncIterator

from msgspec.json import encode

from fivefold import features, times
from fivefold.store.opening import Store


async def export(store: Store, player: str) -> AsyncIterator[bytes]:
    """Secrets and their hashes are left out, and so is all that identifies other people."""
    head = {"kind": "fivefold-player", "format": 1, "at": times.to_text(store.clock.now())}
    yield encode(head)[:-1]
    for feature in features.declared():
        for name, read in feature.export.items():
            yield b",\n%s:" % encode(name)
            if not isinstance(section := read(store, player), AsyncIterator):
                yield encode(await section)
                continue
            joint = b"\n"
            yield b"["
            async for item in section:
                yield joint + encode(item)
                joint = b",\n"
            yield b"]"
    yield b"}\n"
