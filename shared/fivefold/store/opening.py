"""Opens a store: checks the server and the stored format, and creates what is missing."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field

from msgspec import Struct

from fivefold import ids
from fivefold.store import anchors, keys, meta, replicas
from fivefold.store.archive import OFF, Archive, Owner, WrongArchive
from fivefold.store.clock import Clock
from fivefold.store.connection import Connection, Script, shown_url
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.meta import FORMAT, Epoch, Meta
from fivefold.store.server import Durability, Server, check_durability, servers

DEFAULT_PARTITIONS = 4
DEFAULT_TIME_ZONE = "UTC"

_CREATE = Script(__file__, "create")


class StoreSettings(Struct, frozen=True):
    """`partitions` and `time_zone` shape a new store; if given, an existing one must agree."""

    url: str
    partitions: int | None = None
    time_zone: str | None = None
    wait_replicas: int | None = None
    """With None, as many as each primary has."""
    durability: Durability = "full"
    archive_url: str | None = None
    """With None, an embedded store has its own archive, and any other none."""
    embedded_archive: str | None = None
    """Where that is, if this process knows the store's folder."""

    def archive_of(self, found: Meta | None) -> str:
        noted = found.embedded_archive if found else None
        return self.archive_url or self.embedded_archive or noted or OFF

    def disagreement(self, partitions: int, time_zone: str) -> tuple[str, object, object] | None:
        """The flag that asks for another shape, the fixed value, and the one asked for."""
        for flag, fixed, asked in (
            ("--partitions", partitions, self.partitions),
            ("--time-zone", time_zone, self.time_zone),
        ):
            if asked not in (None, fixed):
                return flag, fixed, asked
        return None


@dataclass
class Store:
    connection: Connection
    clock: Clock
    archive: Archive
    id: str
    partitions: int
    time_zone: str
    servers: list[Server]
    """As they were when the store was opened."""
    epochs: tuple[Epoch, ...] = ()
    format: int = FORMAT
    """That of the data: it rises only when a migration has finished."""
    durability: Durability = "full"
    restoring: bool = False
    """This process is filling it from a backup."""
    generations: dict[str, str] = field(default_factory=dict)
    """Each projection's live generation, as last seen."""
    archived_streams: dict[str, int] = field(default_factory=dict)
    """How many each partition has archived, as last seen."""
    slept: dict[str, bytes | None] = field(default_factory=dict)
    """Each partition's latest step that put anything to sleep, as last seen."""

    def holds(self, game: str) -> bool:
        """Whether this could be the id of one of this store's games."""
        return len(game) == ids.GAME_ID_LENGTH and ids.partition_named(game) < self.partitions


@asynccontextmanager
async def open_store(
    settings: StoreSettings,
    *,
    create: bool = True,
    wait: float = 0,
    patience: float = 3.0,
    check_archive: bool = True,
    serving: bool = False,
    allow_older: bool = False,
) -> AsyncIterator[Store]:
    """Waits up to `wait` seconds for the server to come up, and `patience` for any one reply.

    One who is `serving` players is refused a store that could lose their moves. A store of an
    older format is refused too, unless `allow_older` is set in order to migrate it or back it up.
    """
    give_up = time.monotonic() + wait
    async with AsyncExitStack() as stack:
        while True:
            try:
                connection, primaries = await stack.enter_async_context(
                    open_connection(settings, patience, serving=serving)
                )
                store = await _open(connection, primaries, settings, create, patience, allow_older)
                break
            except StoreDown as error:
                await stack.aclose()
                if time.monotonic() >= give_up:
                    where = shown_url(settings.url)
                    raise StoreDown(f"{error} Check that it runs at {where}") from None
                await asyncio.sleep(0.2)
        await stack.enter_async_context(aclosing(store.archive))
        try:
            if check_archive:
                await store.archive.check()
        except WrongArchive as wrong:
            raise StoreError(str(wrong)) from None
        except StoreDown:
            pass  # Play goes on without it, and whatever needs it says so.
        yield store


@asynccontextmanager
async def open_connection(
    settings: StoreSettings, patience: float, *, serving: bool = False
) -> AsyncIterator[tuple[Connection, list[Server]]]:
    """Gives a connection that waits for the right number of replicas, and its primaries."""
    least = int(serving and settings.durability == "replicas")
    connection = Connection(settings.url, max(least, settings.wait_replicas or 0), patience)
    connection.reads_while_short = not serving
    async with AsyncExitStack() as stack:
        stack.push_async_callback(connection.close)
        await connection.open()
        for server in await servers(connection):
            server.check_version()
        if settings.wait_replicas is None:
            tracker = replicas.Tracker(connection, least=least, remembers=serving)
            await tracker.look()
            await stack.enter_async_context(tracker.running())
        primaries = await servers(connection)
        if serving:
            check_durability(primaries, settings.durability)
        yield connection, primaries


def newer_format(found: Meta) -> str:
    return (
        f"The store has format {found.format}, but this Fivefold reads only up to format"
        f" {FORMAT}. Upgrade Fivefold."
    )


async def _open(
    connection: Connection,
    primaries: list[Server],
    settings: StoreSettings,
    create: bool,
    patience: float,
    allow_older: bool,
) -> Store:
    clock = Clock(connection)
    await clock.set()
    found = await meta.read(connection) or (await _create(connection, settings) if create else None)
    if not found:
        raise StoreError(f"There is no Fivefold store at {shown_url(settings.url)}.")
    if meta.RESTORING in found.flags:
        raise StoreError(
            "A restore into this store has not finished. Wait for it, or run it again."
        )
    if found.format > FORMAT:
        raise StoreError(newer_format(found))
    if found.data_format < FORMAT and not allow_older:
        raise StoreError(
            f"The store has format {found.data_format}, and this Fivefold needs format {FORMAT}."
            " Stop the older services, take a backup, and start the new ones, which migrate it."
        )
    if await anchors.any_missing(connection, found):
        raise StoreError(anchors.MISSING)
    if disagreement := settings.disagreement(found.partitions, found.time_zone):
        flag, fixed, asked = disagreement
        raise StoreError(
            f"This store was created with {flag} {fixed}, which cannot change to {asked}."
            f" Leave {flag} out, or start a new store."
        )
    if found.format == FORMAT and settings.embedded_archive not in (None, found.embedded_archive):
        # A store that takes no writes must still open.
        with suppress(StoreDown):
            await note_embedded_archive(connection, settings)
    owner = Owner(found.id, meta.last_restore(found.epochs), found.partitions)
    archive = Archive(settings.archive_of(found), connection, owner, patience / 2)
    return Store(
        connection=connection,
        clock=clock,
        archive=archive,
        id=found.id,
        partitions=found.partitions,
        time_zone=found.time_zone,
        servers=primaries,
        epochs=found.epochs,
        format=found.data_format,
        durability=settings.durability,
    )


async def note_embedded_archive(connection: Connection, settings: StoreSettings) -> None:
    if settings.embedded_archive:
        await meta.write_even_if_full(
            connection, "HSET", keys.META, meta.EMBEDDED_ARCHIVE, settings.embedded_archive
        )


async def _create(connection: Connection, settings: StoreSettings) -> Meta | None:
    if await connection.one(keys.MISSED, "EXISTS", keys.MISSED):
        raise StoreDown(
            "Services are running whose store has vanished from this server. Restore a backup,"
            " or stop them all to begin a new store."
        )
    if await anchors.any_left(connection):
        raise StoreError(
            "This Cluster has a part of a Fivefold store, but has lost its settings. Empty every"
            " primary, and restore a backup."
        )
    fields: dict[str, str | int] = {
        "format": FORMAT,
        "id": secrets.token_hex(8),
        "partitions": settings.partitions or DEFAULT_PARTITIONS,
        "time_zone": settings.time_zone or DEFAULT_TIME_ZONE,
    }
    args = [word for field in fields.items() for word in field]
    return meta.parse(await connection.run(_CREATE, [keys.META], args, confirmed=True))
