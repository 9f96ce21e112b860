"""What reporters have written. It is kept outside the events, so that an erasure can delete it."""

from collections.abc import Sequence

from fivefold.api.problems import invalid
from fivefold.api.reports import MAX_TEXT
from fivefold.features.reports.history import PARTITION
from fivefold.features.reports.state import Report
from fivefold.store.connection import Connection, Script

TEXTS = PARTITION.key("texts")

_ADD = Script(__file__, "add_text")


async def add(connection: Connection, reporter: str, report: str, text: str) -> None:
    """A repeat's new words go after the earlier ones, so that neither are lost."""
    args = (f"{reporter}:{report}", text, MAX_TEXT)
    if not await connection.run(_ADD, [TEXTS], args, confirmed=True):
        fault = f"does not fit in your open report on this, which holds {MAX_TEXT} characters"
        raise invalid("text", fault)


async def read(connection: Connection, reports: Sequence[Report]) -> list[str | None]:
    fields = [f"{one.made.reporter}:{one.id}" for one in reports]
    found = await connection.one(TEXTS, "HMGET", TEXTS, *fields) if fields else []
    return [text.decode() if text else None for text in found]


async def erase(connection: Connection, reporter: str) -> int:
    deleted, options = 0, ("MATCH", f"{reporter}:*", "COUNT", 1000)
    async for pairs in connection.pages(TEXTS, ("HSCAN", TEXTS), options):
        if pairs:
            deleted += await connection.one(TEXTS, "HDEL", TEXTS, *pairs[::2], confirmed=True)
    return deleted
