"""Values by key and field. The latest are in memory and the rest on disk, so memory stays flat."""

from fivefold.features.findings import scratch_database

_IN_MEMORY = 30_000


class Items:
    def __init__(self, in_memory: int = _IN_MEMORY) -> None:
        self._database = scratch_database(
            "CREATE TABLE items (key, field, value, PRIMARY KEY (key, field)) WITHOUT ROWID;"
        )
        self._in_memory = in_memory
        self._unwritten: dict[tuple[str, str], str | None] = {}
        self._has_written = False

    def close(self) -> None:
        self._database.close()

    def get(self, key: str, field: str) -> str | None:
        item = key, field
        if item in self._unwritten or not self._has_written:
            return self._unwritten.get(item)
        query = "SELECT value FROM items WHERE key = ? AND field = ?"
        row = self._database.execute(query, item).fetchone()
        return row[0] if row else None

    def set(self, key: str, field: str, value: str | None) -> None:
        """None deletes the item."""
        if value is None and not self._has_written:
            self._unwritten.pop((key, field), None)
        else:
            self._unwritten[key, field] = value
        if len(self._unwritten) > self._in_memory:
            self._write()

    def fields_of(self, key: str) -> dict[str, str]:
        self._write()
        return dict(self._database.execute("SELECT field, value FROM items WHERE key = ?", (key,)))

    def after(self, key: str, field: str, count: int) -> list[tuple[str, str]]:
        """The next keys and fields, in order."""
        self._write()
        query = "SELECT key, field FROM items WHERE (key, field) > (?, ?) ORDER BY 1, 2 LIMIT ?"
        return self._database.execute(query, (key, field, count)).fetchall()

    def _write(self) -> None:
        changes, self._unwritten, self._has_written = self._unwritten.items(), {}, True
        self._database.executemany(
            "REPLACE INTO items VALUES (?, ?, ?)",
            ((*item, value) for item, value in changes if value is not None),
        )
        self._database.executemany(
            "DELETE FROM items WHERE key = ? AND field = ?",
            (item for item, value in changes if value is None),
        )
