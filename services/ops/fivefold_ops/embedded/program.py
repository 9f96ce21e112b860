"""Finds a server to run, or fetches conda-forge's build once."""

import asyncio
import re
import shutil
import subprocess
import time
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
    cache = user_cache_path("fivefold")
    on_path = map(shutil.which, ("redis-server", "valkey-server"))
    for candidate in (last_used, *on_path, *_fetched(cache)):
        if candidate and _works(Path(candidate)):
            return Path(candidate)
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            return await _fetch(cache)
    except Exception as error:
        late = isinstance(error, TimeoutError)
        reason = f"it took over {FETCH_SECONDS} seconds" if late else str(error).strip()
        raise CannotRun(
            f"Found no redis-server or valkey-server of version 7 or later, and could not fetch"
            f" one from conda-forge ({reason}). Install one (`apt install"
            " redis-server`, `brew install redis`), or give --redis-url."
        ) from None


def _works(program: Path) -> bool:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=20).stdout
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.search(rb"v=(\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= OLDEST_VERSION


def _fetched(cache: Path) -> list[Path]:
    """Returns the servers that have been fetched, the newest first."""
    return sorted(cache.glob("redis*/bin/redis-server"), reverse=True)


async def _fetch(cache: Path) -> Path:
    """Installs into a folder of its own, since other sites may be running an earlier copy."""
    cache.mkdir(parents=True, exist_ok=True)
    while True:
        with locked(cache / "redis.lock") as mine:
            if mine is not None:
                return next(filter(_works, _fetched(cache)), None) or await _fetch_anew(cache)
        await asyncio.sleep(0.1)


async def _fetch_anew(cache: Path) -> Path:
    prefix = cache / f"redis-{time.time_ns()}"
    program = prefix / "bin" / "redis-server"
    log.info("fetching redis-server from conda-forge, once", into=str(prefix))
    try:
        await _install(prefix)
        if not _works(program):
            raise OSError("the fetched server does not run here")
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise
    return program


async def _install(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"redis-server =={TESTED_VERSION}"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)
