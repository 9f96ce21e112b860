"""Holds the archive's plain columns against the logs and the operators' record."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import closing, suppress
from sqlite3 import Connection

import msgspec

from fivefold import declared, ids
from fivefold.engine import archiver, streams
from fivefold.features.findings import Faults, scratch_database
from fivefold.features.games.check import Finding
from fivefold.features.moderation import archived, record
from fivefold.store.archive import Row
from fivefold.store.opening import Store

_PAGE = 2000
_SCHEMA = (
    "CREATE TABLE rows (name, content, sign); CREATE TABLE streams (id); CREATE TABLE ended (id);"
)


async def check_archive(store: Store) -> Faults:
    """Checks the archive's plain rows. Events and log entries are checked wherever they are."""
    faults = Faults()
    partitions = {one: history.entries for one, history in declared.histories(store).items()}
    if not any([any(await archiver.read_progress(store, one)) for one in partitions]):
        return faults
    await store.archive.check()
    # Marks that lag behind the record are no fault. Those from an undone record are.
    marked_to = await archived.read_checkpoint(store) or 0
    corrections = await _corrections(store, 0, marked_to)
    with closing(scratch_database(_SCHEMA)) as scratch:
        # Before the progress, since a stream is archived with the entry that ends it.
        async for rows in _walk(store, "id", "streams", ("id",)):
            scratch.executemany("INSERT INTO streams VALUES (?)", rows)
        progress = await _progress(store)
        for partition, kind in partitions.items():
            async for page in streams.walk(store, partition.log, 0, progress.get(partition.tag, 0)):
                for entry_id, fields in page:
                    with suppress(msgspec.DecodeError, UnicodeDecodeError):
                        number, entry = streams.number_of(entry_id), kind.decode(fields[1])
                        plain = archiver.plain_rows(kind, partition, number, entry)
                        _note(scratch, (_marked(*one, corrections) for one in plain), 1)
                        if ended := kind.ends(entry):
                            scratch.execute("INSERT INTO ended VALUES (?)", ended[:1])
        for table, key in declared.tables().items():
            async for rows in _walk(store, f"{table}.*", table, key):
                # The archiver goes on meanwhile, and its newer rows are no fault.
                latest = await _progress(store)
                older = (row for row in rows if not _is_between(row, progress, latest))
                _note(scratch, ((table, row) for row in older), -1)
        _note(scratch, (("corrections", r) for one in corrections.values() for r in one), 1)
        async for rows in _walk(store, "corrections.*", "corrections", ("game", "player")):
            _note(scratch, (("corrections", row) for row in rows), -1)
        since = await _corrections(store, marked_to, await archived.read_checkpoint(store) or 0)
        faults.add(one for one in _differences(scratch) if one.game not in since)
        for (stream,) in scratch.execute("SELECT id FROM streams EXCEPT SELECT id FROM ended"):
            faults.add([_finding([stream], f"no stream {stream}, as no row lists it", "one")])
    return faults


async def _corrections(store: Store, after: int, until: int) -> dict[str, list[Row]]:
    """Each game's rows in the table `corrections`, by this stretch of the record."""
    return {
        one.correction.game: list(archived.rows_of(number, one.correction))
        async for number, one in record.walk(store, after, until)
        if one.correction
    }


def _marked(table: str, row: Row, corrections: dict[str, list[Row]]) -> tuple[str, Row]:
    """Puts a game's corrections in the last columns of its rows."""
    if table == "games" and (found := corrections.get(row[2])):
        return table, (*row[:-2], *found[0][3:5])
    if table == "seats" and (found := corrections.get(row[4])):
        return table, (*row[:-3], *next((one[5:] for one in found if one[1] == row[2]), ()))
    return table, row


async def _progress(store: Store) -> dict[str, int]:
    return dict(await store.archive.fetch("SELECT log, number FROM progress"))


def _is_between(row: Row, before: dict[str, int], after: dict[str, int]) -> bool:
    log, number = row[:2]
    return isinstance(number, int) and before.get(log, 0) < number <= after.get(log, 0)


async def _walk(
    store: Store, columns: str, table: str, key: tuple[str, ...]
) -> AsyncIterator[list[Row]]:
    order, where, last = ", ".join(key), "", Row()
    while rows := await store.archive.fetch(
        f"SELECT {order}, {columns} FROM {table} {where} ORDER BY {order} LIMIT {_PAGE}", *last
    ):
        yield [row[len(key) :] for row in rows]
        where, last = f"WHERE ({order}) > ({', '.join('?' * len(key))})", rows[-1][: len(key)]


def _note(scratch: Connection, rows: Iterable[tuple[str, Row]], sign: int) -> None:
    """Notes expected (1) or found (-1) rows. Booleans become numbers, as they do in SQLite."""
    scratch.executemany(
        "INSERT INTO rows VALUES (?, ?, ?)",
        (
            (table, msgspec.json.encode([+v if isinstance(v, bool) else v for v in row]), sign)
            for table, row in rows
        ),
    )


def _differences(scratch: Connection) -> Iterator[Finding]:
    query = "SELECT name, content, sum(sign) FROM rows GROUP BY 1, 2 HAVING sum(sign) != 0"
    for table, content, balance in scratch.execute(query):
        row, values = f"the row {content.decode()} in {table}", msgspec.json.decode(content)
        expected, found = (row, "nothing") if balance > 0 else ("nothing", row)
        yield _finding(values, expected, found)


def _finding(values: list[object], expected: str, found: str) -> Finding:
    words = (word for value in values for word in str(value).split(":"))
    return Finding(next(filter(ids.is_game_id, words), None), None, "archive", expected, found)
