"""A connection to PostgreSQL. It keeps nothing in its session, so a pooler may stand between."""

import asyncio
import itertools
import os
import re
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import ClassVar, Self

import psycopg

from fivefold.store.archive._connection import Row, Step
from fivefold.store.archive.postgres_url import conninfo_of

_NAME = f"fivefold {secrets.token_hex(4)}"
_CANCEL_SECONDS = 2
# A backend that waits for a lock does not notice that its client has gone.
_LIMITED = "SELECT set_config('statement_timeout', ?, true)"
# A stronger setting, which waits for standbys, is left as it is.
_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)
# Otherwise a client that is frozen or cut off in a transaction would hold up every other archiver.
_IMPATIENT = (
    "SELECT set_config(name, ?, true)"
    " FROM (VALUES ('idle_in_transaction_session_timeout'), ('transaction_timeout')) AS one (name)"
    " WHERE current_setting(name, true) IS NOT NULL"
)


class PostgreSQL:
    # Lists are ordered as in Redis: by bytes, whatever the database's locale.
    words: ClassVar = {"text": 'TEXT COLLATE "C"', "bytes": "BYTEA", "keyed": ""}

    def __init__(self, connection: psycopg.AsyncConnection[Row], seconds: float) -> None:
        self._connection = connection
        self._limit = f"{round(seconds * 1000)}ms"
        self._work: asyncio.Task[list[Row]] | None = None

    @classmethod
    async def open(cls, url: str, seconds: float) -> Self:
        """The server ends any statement after `seconds`, unless that is 0."""
        try:
            connection = await psycopg.AsyncConnection.connect(
                conninfo_of(url),
                autocommit=True,
                prepare_threshold=None,
                application_name=_NAME,
                client_encoding="UTF8",
            )
        except (psycopg.Error, UnicodeError) as error:
            raise _os_error(error) from None
        return cls(connection, seconds)

    def is_stale(self) -> bool:
        if not self._work or self._work.done():
            # The first read may find the server's farewell, and only the second the end.
            with suppress(psycopg.Error):
                self._connection.pgconn.consume_input()
                self._connection.pgconn.consume_input()
        return self._connection.closed

    async def fetch(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        return await self._run([(statement, [tuple(values)])])

    async def transact(self, steps: Sequence[Step]) -> None:
        await self._run([(_DURABLE, [()]), (_IMPATIENT, [(self._limit,)]), *steps])

    async def has_table(self, name: str) -> bool:
        return (await self.fetch("SELECT to_regclass(?) IS NOT NULL", [name])) == [(True,)]

    async def has_other_users(self) -> bool:
        query = (
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name LIKE 'fivefold %' AND application_name != ?"
        )
        return bool(await self.fetch(query, [_NAME]))

    async def aclose(self) -> None:
        if self._work and not self._work.done():
            # Nothing else ends a commit's wait for a standby.
            with suppress(psycopg.Error):
                await self._connection.cancel_safe(timeout=_CANCEL_SECONDS)
            with (
                suppress(psycopg.Error, OSError),
                socket.socket(fileno=os.dup(self._connection.fileno())) as line,
            ):
                line.shutdown(socket.SHUT_RDWR)
            await asyncio.wait([self._work])
        await self._connection.close()

    async def _run(self, steps: Sequence[Step]) -> list[Row]:
        # If psycopg saw a caller's timeout, it would keep the caller waiting for the server.
        self._work = asyncio.create_task(self._transaction(steps))
        self._work.add_done_callback(lambda work: work.cancelled() or work.exception())
        return await asyncio.shield(self._work)

    async def _transaction(self, steps: Sequence[Step]) -> list[Row]:
        """Takes one round trip, and gives the last statement's rows."""
        connection = self._connection
        try:
            async with connection.pipeline():
                await connection.execute("BEGIN")
                for statement, rows in [(_LIMITED, [(self._limit,)]), *steps]:
                    cursor = psycopg.AsyncRawCursor(connection)
                    if len(rows) == 1:
                        await cursor.execute(_numbered(statement), rows[0], binary=True)
                    else:
                        await cursor.executemany(_numbered(statement), rows)
                await connection.execute("COMMIT")
            return await cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise _os_error(error) from None


def _os_error(error: Exception) -> OSError:
    return OSError(" ".join(str(error).split()))


@lru_cache(256)
def _numbered(statement: str) -> bytes:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", statement).encode()
