"""Has Redis rewrite its append-only file, in which erased accounts would otherwise stay."""

import time

import msgspec
import structlog

from fivefold.engine.job import Job, Progress
from fivefold.engine.streams import number_of
from fivefold.engine.throttle import Throttle
from fivefold.features.players import accounts, erasure
from fivefold.features.players.keys import ACCOUNT_LOG, ACCOUNTS
from fivefold.store import keys, meta, rewriting
from fivefold.store.connection import Connection

SCRUBBED = keys.beside(ACCOUNT_LOG, "scrubbed")
"""The `checkpoint` in the accounts' log before which no erasure is left in the file."""
LOCK = keys.beside(ACCOUNT_LOG, "scrubbing")
_LOOK_SECONDS = 60
_PAUSE_MS = 15 * 60 * 1000
_PAGE = 1000

log = structlog.get_logger()


def scrubbing(connection: Connection) -> Job:
    """A rewrite copies the whole store, so one is asked for every quarter of an hour at most."""

    async def step() -> Progress:
        is_due = not await connection.one(LOCK, "EXISTS", LOCK) and (end := await _due(connection))
        if is_due and await meta.write_even_if_full(
            connection, "SET", LOCK, 1, "NX", "PX", _PAUSE_MS
        ):
            await _rewrite(connection, end)
        return Progress()

    return Job("scrubbing", step, follows=[ACCOUNT_LOG], sweep=_LOOK_SECONDS, throttle=Throttle(1))


async def scrub(connection: Connection) -> None:
    """Rewrites the file now, if somebody has been erased since the last time."""
    if end := await _due(connection):
        await _rewrite(connection, end)


async def scrubbed_at(connection: Connection) -> float:
    """When the last rewrite after an erasure began, in seconds."""
    return int(await connection.one(SCRUBBED, "HGET", SCRUBBED, "at") or 0) / 1000


async def _rewrite(connection: Connection, end: int) -> None:
    began = time.time_ns() // 10**6
    if refusal := await rewriting.rewrite(connection, connection.topology.node_of(ACCOUNTS)):
        log.info("the store decides for itself when its file drops erased accounts", reason=refusal)
    await meta.write_even_if_full(connection, "HSET", SCRUBBED, "checkpoint", end, "at", began)


async def _due(connection: Connection) -> int:
    """The end of the accounts' log if it has an erasure after the checkpoint, and else 0."""
    checkpoint = end = int(await connection.one(SCRUBBED, "HGET", SCRUBBED, "checkpoint") or 0)
    found = False
    while page := await connection.one(
        ACCOUNT_LOG, "XRANGE", ACCOUNT_LOG, f"0-{end + 1}", "+", "COUNT", _PAGE
    ):
        end = number_of(page[-1][0])
        found |= await _finish_erasures(connection, [fields[1] for _, fields in page])
    if end > checkpoint and not found:
        await meta.write_even_if_full(connection, "HSET", SCRUBBED, "checkpoint", end)
    return end if found else 0


async def _finish_erasures(connection: Connection, entries: list[bytes]) -> bool:
    """Says whether they have any. What other features hold must be gone before the rewrite."""
    players, is_damaged = set[str](), False
    for entry in entries:
        try:
            if (change := accounts.decode_change(entry)).hidden:
                raw = await connection.one(ACCOUNTS, "HGET", ACCOUNTS, change.player)
                if raw and accounts.decode(raw).erased:
                    players.add(change.player)
        except (msgspec.DecodeError, UnicodeDecodeError):
            # Whatever is damaged may have been an erasure.
            is_damaged = True
    for player in players:
        await erasure.delete_held(connection, player)
    return is_damaged or bool(players)
