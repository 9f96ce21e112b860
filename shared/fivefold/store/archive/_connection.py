"""What the archive needs of a database. Statements are written once, with `?` for each value."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

Row = tuple[Any, ...]
Step = tuple[str, Sequence[Row]]
"""A statement, and the values for each time that it is run."""


class Connection(Protocol):
    """A connection that takes one call at a time. Any failure of the database is an `OSError`."""

    @property
    def words(self) -> Mapping[str, str]:
        """This dialect's words for the placeholders in a migration."""

    def is_stale(self) -> bool:
        """Whether it must be opened and checked again before its next call."""

    async def fetch(self, statement: str, values: Sequence[object] = ()) -> list[Row]: ...

    async def transact(self, steps: Sequence[Step]) -> None:
        """Runs the statements in one transaction, which is on disk when this returns."""

    async def has_table(self, name: str) -> bool: ...

    async def has_other_users(self) -> bool:
        """Whether another process of Fivefold is connected, as far as the database can tell."""

    async def aclose(self) -> None:
        """Closes it, and ends any abandoned call so that the database does not go on with it."""
