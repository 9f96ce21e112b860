"""Tournaments' names. They are kept outside the events, so that they can be removed."""

from collections.abc import Mapping

from fivefold.engine.subscription import Log
from fivefold.features.tournaments.history import PARTITION
from fivefold.store.connection import Connection, Script

NAMES = PARTITION.key("names")
"""By `organiser:tournament`. An empty name has been removed, and hides any that an event has."""
LOG = Log("tournament-names", PARTITION.key("named"), bytes.decode)
"""The id of each tournament whose name was written, for the feed of changes."""

_PUT = Script(__file__, "put_name")


def stand_in(tournament: str) -> str:
    """What a tournament is called once its name has been removed."""
    return f"Tournament {tournament[1:5]}"


async def put(connection: Connection, organiser: str, tournament: str, name: str) -> None:
    await _write(connection, organiser, tournament, name, confirmed=True)


async def remove(connection: Connection, organiser: str, tournament: str) -> None:
    await _write(connection, organiser, tournament, "", confirmed=False)


async def _write(
    connection: Connection, organiser: str, tournament: str, name: str, *, confirmed: bool
) -> None:
    args = (f"{organiser}:{tournament}", name, tournament)
    await connection.run(_PUT, [NAMES, LOG.stream], args, confirmed=confirmed)


async def read(connection: Connection, organisers: Mapping[str, str]) -> list[str | None]:
    """Takes each tournament's organiser. None says that nothing is kept here for it."""
    fields = [f"{organiser}:{tournament}" for tournament, organiser in organisers.items()]
    found = await connection.one(NAMES, "HMGET", NAMES, *fields) if fields else []
    return [None if name is None else name.decode() for name in found]


async def erase(connection: Connection, organiser: str) -> int:
    removed, options = 0, ("MATCH", f"{organiser}:*", "COUNT", 1000)
    async for pairs in connection.pages(NAMES, ("HSCAN", NAMES), options):
        for field, name in zip(pairs[::2], pairs[1::2], strict=True):
            if name:
                await remove(connection, organiser, field.decode().partition(":")[2])
                removed += 1
    return removed
