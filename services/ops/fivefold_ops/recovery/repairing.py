"""Gets a damaged embedded store going again."""

from pathlib import Path

from msgspec import Struct

from fivefold.store import meta
from fivefold.store.link import Link
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ops.embedded import mending as files
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.inspection import Lost
from fivefold_ops.embedded.server import EmbeddedStore
from fivefold_ops.errors import CannotRun
from fivefold_ops.recovery.epochs import begin_epoch
from fivefold_ops.recovery.reseeding import reseed
from fivefold_ops.settings.store_options import OPERATOR_PATIENCE


class Repaired(Struct):
    steps: list[str]
    lost: bool = False


async def repair(data: Path, program: Path | None, accept_loss: bool) -> Repaired:
    folder, embedded = Folder(data), EmbeddedStore(data, program)
    if not folder.has_run():
        raise CannotRun(f"There is no store in {data}. Give the right --data.")
    async with embedded.owned():
        done = Repaired(files.relist(folder))
    try:
        async with embedded.supervised():
            return done
    except Lost:
        if not accept_loss:
            raise
    async with embedded.owned():
        done.steps += files.accept_loss(folder)
    async with embedded.supervised() as url:
        done.steps.append(await _go_on_from_here(url))
    return Repaired(done.steps, lost=True)


async def _go_on_from_here(url: str) -> str:
    link = Link(url)
    try:
        if not await meta.read(link):
            return "Nothing is left of the store. The next start begins a new one."
    finally:
        await link.close()
    async with open_store(StoreSettings(url), create=False, patience=OPERATOR_PATIENCE) as store:
        await begin_epoch(store)
        # Players may have seen throws, or the seed, of a game that is now open again.
        reseeded = await reseed(store, lambda _done, _total: None)
    return f"Went on from what was left. Unfinished games with a new seed: {reseeded.reseeded:,}."
