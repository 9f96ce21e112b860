"""What an audit must remember of every game. It is kept on disk, so memory stays flat."""

from collections.abc import Iterable, Iterator

from fivefold.features.findings import scratch_database
from fivefold_ops.audit.fingerprint import GameDigest


class Scratch:
    def __init__(self) -> None:
        self._database = scratch_database(
            """
            CREATE TABLE streams (game PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE listed (game);
            CREATE TABLE digests (extent, game, version, digest, moving);
            """
        )

    def close(self) -> None:
        self._database.close()

    def note_streams(self, games: Iterable[str]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO streams VALUES (?)", zip(games))

    def note_listed(self, games: Iterable[str]) -> None:
        self._database.executemany("INSERT INTO listed VALUES (?)", zip(games))

    def note_digests(self, digests: Iterable[tuple[int, GameDigest]]) -> None:
        rows = ((extent, *one) for extent, one in digests)
        self._database.executemany("INSERT INTO digests VALUES (?, ?, ?, ?, ?)", rows)

    def unlisted(self) -> Iterator[str]:
        query = "SELECT game FROM streams EXCEPT SELECT game FROM listed"
        return (game for (game,) in self._database.execute(query))

    def listed_twice(self) -> Iterator[str]:
        query = "SELECT game FROM listed GROUP BY game HAVING count(*) > 1"
        return (game for (game,) in self._database.execute(query))

    def digests(self, extent: int) -> Iterator[GameDigest]:
        query = "SELECT game, version, digest, moving FROM digests WHERE extent = ? ORDER BY game"
        for row in self._database.execute(query, (extent,)):
            yield GameDigest(*row)
