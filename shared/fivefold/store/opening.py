"""Opens a store: checks the server and the stored format, and creates what is missing."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from msgspec import Struct

from fivefold import ids
from fivefold.store import keys
from fivefold.store.clock import Clock
from fivefold.store.errors import Damaged, StoreDown, StoreError
from fivefold.store.link import Link, Script, shown_url
from fivefold.store.server import Server, servers

FORMAT = 1
DEFAULT_PARTITIONS = 4
DEFAULT_TIME_ZONE = "UTC"

_CREATE = Script("create")


class StoreSettings(Struct, frozen=True):
    """`partitions` and `time_zone` shape a new store; if given, an existing one must agree."""

    url: str
    partitions: int | None = None
    time_zone: str | None = None
    wait_replicas: int = 0


@dataclass(frozen=True)
class Store:
    link: Link
    clock: Clock
    id: str
    partitions: int
    time_zone: str
    servers: list[Server]
    """As they were when the store was opened."""

    def holds(self, game: str) -> bool:
        """Whether this could be the id of one of this store's games."""
        return ids.is_game_id(game) and ids.partition_of(game) < self.partitions


@asynccontextmanager
async def open_store(
    settings: StoreSettings, *, create: bool = True, wait: float = 0, patience: float = 3.0
) -> AsyncIterator[Store]:
    """Waits up to `wait` seconds for the server to come up, and `patience` for any one reply."""
    link = Link(settings.url, settings.wait_replicas, patience)
    give_up = time.monotonic() + wait
    try:
        while True:
            try:
                store = await _open(link, settings, create)
                break
            except StoreDown as error:
                if time.monotonic() >= give_up:
                    where = shown_url(settings.url)
                    raise StoreDown(f"{error} Check that it runs at {where}") from None
                await asyncio.sleep(0.2)
        yield store
    finally:
        await link.close()


async def _open(link: Link, settings: StoreSettings, create: bool) -> Store:
    await link.open()
    found = await servers(link)
    for server in found:
        server.check_version()
    clock = Clock(link)
    await clock.set()
    pairs = await link.one(keys.META, "HGETALL", keys.META)
    if not pairs and not create:
        raise StoreError(f"There is no Fivefold store at {shown_url(settings.url)}.")
    if not pairs:
        fields = (
            *("format", FORMAT, "id", secrets.token_hex(8)),
            *("partitions", settings.partitions or DEFAULT_PARTITIONS),
            *("time_zone", settings.time_zone or DEFAULT_TIME_ZONE),
        )
        pairs = await link.run(_CREATE, [keys.META], fields, confirmed=True)
    try:
        texts = [text.decode() for text in pairs]
        meta = dict(zip(texts[::2], texts[1::2], strict=True))
        if "restoring" in meta:
            raise StoreError(
                "A restore into this store has not finished. Wait for it, or run it again."
            )
        if int(meta["format"]) > FORMAT:
            raise StoreError(
                f"The store has format {meta['format']}, but this Fivefold reads only up to format"
                f" {FORMAT}. Upgrade Fivefold."
            )
        store = Store(link, clock, meta["id"], int(meta["partitions"]), meta["time_zone"], found)
    except (KeyError, ValueError) as error:
        raise Damaged(f"The store's settings in {keys.META} are damaged: {error}") from None
    for flag, asked, fixed in (
        ("--partitions", settings.partitions, store.partitions),
        ("--time-zone", settings.time_zone, store.time_zone),
    ):
        if asked not in (None, fixed):
            raise StoreError(
                f"This store was created with {flag} {fixed}, which cannot change to {asked}."
                f" Leave {flag} out, or start a new store."
            )
    return store
