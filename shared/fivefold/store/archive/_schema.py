"""The archive's tables. Each change is a numbered file in `migrations`, which never changes."""

import re
from pathlib import Path

from fivefold.store.archive._connection import Connection, Step
from fivefold.store.archive._errors import WrongArchive

_FOLDER = Path(__file__).with_name("migrations")
_BOOK = "fivefold_migrations"

LATEST = max(int(path.stem) for path in _FOLDER.glob("*.sql"))


async def version_of(connection: Connection) -> int:
    if not await connection.has_table(_BOOK):
        return 0
    [(version,)] = await connection.fetch(f"SELECT coalesce(max(number), 0) FROM {_BOOK}")
    if version > LATEST:
        raise WrongArchive(
            f"The archive has schema {version}, but this Fivefold reads only up to {LATEST}."
            " Upgrade Fivefold."
        )
    return int(version)


async def migrate(connection: Connection, version: int) -> None:
    """Updates the schema. Of two processes at once, one fails and then finds it done."""
    for number in range(version + 1, LATEST + 1):
        text = re.sub(r"--.*", "", (_FOLDER / f"{number}.sql").read_text())
        statements = filter(str.strip, text.format_map(connection.words).split(";"))
        steps: list[Step] = [
            (f"CREATE TABLE IF NOT EXISTS {_BOOK} (number INTEGER PRIMARY KEY)", [()]),
            (f"INSERT INTO {_BOOK} VALUES (?)", [(number,)]),
            *((statement, [()]) for statement in statements),
        ]
        await connection.transact(steps)
