"""Works out the next round off the event loop.

The matching holds the interpreter's lock, so a slow one runs in a process of its own.
"""

import asyncio
import sys
from asyncio.subprocess import PIPE
from collections.abc import Mapping
from contextlib import suppress

from msgspec import msgpack

from fivefold.features.tournaments import decide, swiss
from fivefold.features.tournaments.commands import Advance
from fivefold.features.tournaments.state import Tournament
from fivefold.runtime.tasks import per_loop
from fivefold.store.replies import text

_processes = per_loop(lambda: asyncio.Semaphore(2))
"""Any player can organise, and many at once would take the memory and cores that play needs."""


async def next_round(tournament: Tournament, ratings: Mapping[str, float]) -> Advance:
    if tournament.terms.format != "swiss" or not swiss.is_slow(tournament):
        return await asyncio.to_thread(decide.advance, tournament, ratings)
    async with _processes():
        return await _in_a_process(msgpack.encode((tournament, ratings)))


async def _in_a_process(question: bytes) -> Advance:
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE, stderr=PIPE
    )
    try:
        answer, errors = await process.communicate(question)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        raise RuntimeError(f"Pairing failed: {text(errors)[-500:]}")
    return msgpack.decode(answer, type=Advance)


if __name__ == "__main__":
    given = msgpack.decode(sys.stdin.buffer.read(), type=tuple[Tournament, dict[str, float]])
    sys.stdout.buffer.write(msgpack.encode(decide.advance(*given)))
