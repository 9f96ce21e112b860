"""A connection to PostgreSQL."""

import itertools
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import ClassVar, Self

import asyncpg

from fivefold.store.archive._connection import Row, Step

_NAME = f"fivefold {secrets.token_hex(4)}"
_FAILURES = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
# A stronger setting, which waits for standbys, is left as it is.
_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)
# Otherwise a client that is frozen or cut off in a transaction would hold up every other archiver.
_IMPATIENT = "SET idle_in_transaction_session_timeout = '20s'"


class PostgreSQL:
    # Lists are ordered as in Redis: by bytes, whatever the database's locale.
    words: ClassVar = {"text": 'TEXT COLLATE "C"', "bytes": "BYTEA", "keyed": ""}

    def __init__(self, connection: "asyncpg.Connection[asyncpg.Record]") -> None:
        self._connection = connection

    @classmethod
    async def open(cls, url: str) -> Self:
        with _as_os_error():
            try:
                opened = cls(
                    await asyncpg.connect(url, server_settings={"application_name": _NAME})
                )
            except asyncpg.ClientConfigurationError as error:
                raise OSError(f"its URL is wrong: {str(error).splitlines()[0]}") from None
            except ValueError:
                # Its message may quote the password.
                raise OSError("its URL, or a PG… variable, has a malformed part") from None
            try:
                await opened._connection.execute(f"{_DURABLE}; {_IMPATIENT}")
            except BaseException:
                opened.close()
                raise
        return opened

    def is_stale(self) -> bool:
        return self._connection.is_closed()

    async def fetch(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        with _as_os_error():
            return list(map(tuple, await self._connection.fetch(_numbered(statement), *values)))

    async def transact(self, steps: Sequence[Step]) -> None:
        # After a failure the connection is closed, which rolls back with no wait for the server.
        with _as_os_error():
            await self._connection.execute("BEGIN")
            for statement, rows in steps:
                await self._connection.executemany(_numbered(statement), rows)
            await self._connection.execute("COMMIT")

    async def has_table(self, name: str) -> bool:
        return (await self.fetch("SELECT to_regclass(?) IS NOT NULL", [name])) == [(True,)]

    async def has_other_users(self) -> bool:
        query = (
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name LIKE 'fivefold %' AND application_name != ?"
        )
        return bool(await self.fetch(query, [_NAME]))

    def close(self) -> None:
        self._connection.terminate()


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise OSError(str(error)) from None


@lru_cache(256)
def _numbered(statement: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", statement)
