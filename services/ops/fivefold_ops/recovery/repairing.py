"""Gets a store going again that has lost files, or history that its archive has."""

from contextlib import suppress

from msgspec import Struct

from fivefold import declared
from fivefold.engine import archiver
from fivefold.features.boards.rows import BOARDS
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.migrations.running import migrate
from fivefold.store import keys, meta
from fivefold.store.archive import Ahead
from fivefold.store.connection import Connection
from fivefold.store.opening import Store, StoreSettings, open_store
from fivefold_ops.embedded import mending
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.inspection import Lost
from fivefold_ops.embedded.server import EmbeddedStore
from fivefold_ops.errors import CannotRun
from fivefold_ops.recovery.epochs import begin_epoch
from fivefold_ops.recovery.reseeding import reseed
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.store_options import (
    OPERATOR_PATIENCE,
    Options,
    redis_url,
    store_settings,
)
from fivefold_ranking.named_boards import rebuild_boards
from fivefold_ranking.rebuild import rebuild


class Repaired(Struct):
    steps: list[str] = []
    lost: bool = False


async def repair(given: Options, accept_loss: bool) -> Repaired:
    done, act = Repaired(), act_of(given)
    if url := redis_url(given):
        await _go_on(store_settings(given, url), accept_loss, done, act)
        return done
    folder = Folder(given["data"])
    embedded = EmbeddedStore(given["data"], given["redis_server"], repairs=True)
    if not (folder.has_run() or folder.repair_note.exists()):
        raise CannotRun(f"There is no store in {folder.root}. Give the right --data.")
    async with embedded.owned():
        done.steps += mending.relist(folder)
    if not folder.repair_note.exists():
        try:
            async with embedded.supervised() as url:
                await _go_on(store_settings(given, url), accept_loss, done, act)
                return done
        except Lost:
            if not accept_loss:
                raise
    async with embedded.owned():
        done.steps += mending.accept_loss(folder)
        done.lost = True
    async with embedded.supervised() as url:
        if await _exists(url):
            await _go_on(store_settings(given, url), True, done, act)
        else:
            done.steps += mending.set_archive_aside(folder)
            done.steps.append(
                "Nothing is left of the store. The next start begins a new one, and needs an empty"
                " archive."
            )
        folder.repair_note.unlink()
    return done


async def _go_on(settings: StoreSettings, accept_loss: bool, done: Repaired, act: Act) -> None:
    opening = open_store(
        settings, create=False, patience=OPERATOR_PATIENCE, check_archive=False, allow_older=True
    )
    async with opening as store:
        is_ahead = False
        try:
            await store.archive.check()
        except Ahead:
            if not accept_loss:
                raise
            if await store.archive.has_other_users():
                raise CannotRun(
                    "Other Fivefold processes are using the archive. If they serve a later copy of"
                    " this store, keep that one. Otherwise stop them. The archive is unchanged."
                ) from None
            is_ahead = done.lost = True
            await store.archive.accept_ahead()
        if done.lost or done.steps:
            # No service could start on it to do this.
            await migrate(store)
            await record.note(store, act, "repair")
        if done.lost:
            await begin_epoch(store)
            # Players may have seen throws, or the seed, of a game that is now open again.
            games = (await reseed(store, lambda _done, _total: None)).reseeded
            done.steps.append(
                f"Went on from what was left. Unfinished games with a new seed: {games:,}."
            )
        # Last, so that no service starts after a repair that was cut short.
        if is_ahead:
            games = await _drop_lost(store)
            done.steps.append(
                f"Dropped from the archive what the store has lost. Games: {games:,}."
            )
    if done.lost:
        async with open_store(settings, create=False, patience=OPERATOR_PATIENCE) as store:
            await _rebuild_boards(store)


async def _rebuild_boards(store: Store) -> None:
    """A store that has gone back may name copies of packed boards that the archive has deleted."""
    if await store.connection.one(keys.META, "HEXISTS", keys.META, meta.ARCHIVE):
        await rebuild_boards(store, {}, [])
        await rebuild(store, names=[BOARDS.name])


async def _drop_lost(store: Store) -> int:
    """Says how many games that was."""
    histories = declared.histories(store)
    kinds = {partition.tag: one.entries for partition, one in histories.items()}

    def ends(tag: str, entry: bytes) -> str | None:
        with suppress(ValueError):
            if ended := kinds[tag].ends(kinds[tag].decode(entry)):
                return ended[0]
        return None

    positions = {one.tag: (await archiver.read_progress(store, one)).log for one in histories}
    dropped = await store.archive.drop_past(positions, declared.tables(), ends)
    return sum(dropped[one.tag] for one in histories if one.number is not None)


async def _exists(url: str) -> bool:
    connection = Connection(url)
    try:
        return await meta.read(connection) is not None
    finally:
        await connection.close()
