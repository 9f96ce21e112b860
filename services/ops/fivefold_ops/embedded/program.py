"""Finds a server to run, or fetches conda-forge's build once."""

import asyncio
import re
import shutil
import subprocess
from pathlib import Path

import structlog
from platformdirs import user_cache_path

from fivefold.store.server import OLDEST_VERSION
from fivefold_ops.embedded.folder import locked
from fivefold_ops.errors import CannotRun

TESTED_VERSION = "8.8.0"
"""The Redis that is fetched, and that the deployment files name."""
FETCH_SECONDS = 120

log = structlog.get_logger()


async def find_program(chosen: Path | None = None, last_used: Path | None = None) -> Path:
    """`last_used` comes before PATH: another server may not read the files that it wrote."""
    if chosen:
        if not _works(chosen):
            raise CannotRun(f"{chosen} is not Redis 7.0 or Valkey 7.2, or later. Name one that is.")
        return chosen
    prefix = user_cache_path("fivefold") / "redis"
    fetched = prefix / "bin" / "redis-server"
    for candidate in (last_used, *map(shutil.which, ("redis-server", "valkey-server")), fetched):
        if candidate and _works(Path(candidate)):
            return Path(candidate)
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            await _fetch(prefix, fetched)
    except Exception as error:
        late = isinstance(error, TimeoutError)
        reason = f"it took over {FETCH_SECONDS} seconds" if late else str(error).strip()
        raise CannotRun(
            f"Found no redis-server or valkey-server of version 7 or later, and could not fetch"
            f" one from conda-forge ({reason}). Install one (`apt install"
            " redis-server`, `brew install redis`), or give --redis-url."
        ) from None
    return fetched


def _works(program: Path) -> bool:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=20).stdout
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.search(rb"v=(\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= OLDEST_VERSION


async def _fetch(prefix: Path, program: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    while not _works(program):
        with locked(prefix.with_suffix(".lock")) as mine:
            if mine is not None and not _works(program):
                log.info("fetching redis-server from conda-forge, once", into=str(prefix))
                await _install(prefix)
                if not _works(program):
                    raise OSError("the fetched server does not run here")
        await asyncio.sleep(0.1)


async def _install(prefix: Path) -> None:
    import rattler

    shutil.rmtree(prefix, ignore_errors=True)
    records = await rattler.solve(
        ["conda-forge"],
        [f"redis-server =={TESTED_VERSION}"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)
