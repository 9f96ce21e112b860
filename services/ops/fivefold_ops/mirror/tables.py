"""The mirror's tables. Each page of changes is written in one transaction with its cursor."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fivefold.api.changes import Change, CountedGame, GameChange, PlayerChange
from fivefold.api.views import Player
from fivefold.store.archive import Row
from fivefold_ops.mirror.databases import Database

_TABLES = ("players", "games", "seats", "boxes")
_GAME_COLUMNS = {"boxes": "game", "seats": "game", "games": "id"}


class Checkpoint(NamedTuple):
    """The one row of the table `mirror`."""

    cursor: str
    reading: int
    """How often the feed has been begun. Each player and game notes the reading that wrote it."""
    is_whole: bool
    """Whether this reading has reached the end, and so dropped the rows of earlier ones."""


class Overtaken(Exception):
    """Another mirror has written to the same tables."""


def prepare(database: Database) -> Checkpoint:
    """Makes the tables if there are none, and says where they stand."""
    with database.transaction():
        if not database.has_table("mirror"):
            if taken := [table for table in _TABLES if database.has_table(table)]:
                raise OSError(
                    f"it has a table `{taken[0]}` that no mirror made. Give the mirror a database"
                    " of its own"
                )
            schema = Path(__file__).with_name("schema.sql").read_text()
            for statement in schema.format_map(database.words).split(";"):
                database.run(statement)
        rows = database.run("SELECT cursor, reading, is_whole FROM mirror")
    if len(rows) != 1:
        raise OSError("its table `mirror` must have one row. Drop the mirror's tables")
    database.adopt()
    [(cursor, reading, is_whole)] = rows
    return Checkpoint(cursor, reading, bool(is_whole))


def write(
    database: Database, changes: Sequence[Change], before: Checkpoint, after: Checkpoint
) -> None:
    """Old rows stay until a new reading is whole, so that readers never find the tables empty."""
    players = {one.player.id: one.player for one in changes if isinstance(one, PlayerChange)}
    games = {one.game.id: one.game for one in changes if isinstance(one, GameChange)}
    with database.transaction():
        move = (
            "UPDATE mirror SET cursor = ?, reading = ?, is_whole = ?"
            " WHERE cursor = ? AND reading = ? RETURNING 1"
        )
        if not database.run(move, (*after, before.cursor, before.reading)):
            raise Overtaken
        _delete(database, "players", "id", list(players))
        for table, column in _GAME_COLUMNS.items():
            _delete(database, table, column, list(games))
        for table, rows in _rows([*players.values()], [*games.values()], after.reading).items():
            if rows:
                database.insert(table, rows)
        if after.is_whole and not before.is_whole:
            _drop_undone(database, after.reading)


def count(database: Database) -> dict[str, int]:
    with database.transaction():
        return {one: database.run(f"SELECT count(*) FROM {one}")[0][0] for one in _TABLES[:2]}


def _delete(database: Database, table: str, column: str, ids: list[str]) -> None:
    if ids:
        database.run(f"DELETE FROM {table} WHERE {column} IN ({', '.join('?' * len(ids))})", ids)


def _drop_undone(database: Database, reading: int) -> None:
    for table, column in _GAME_COLUMNS.items():
        undone = f"{column} IN (SELECT id FROM games WHERE reading < ?)"
        database.run(f"DELETE FROM {table} WHERE {undone}", [reading])
    database.run("DELETE FROM players WHERE reading < ?", [reading])


def _rows(players: list[Player], games: list[CountedGame], reading: int) -> dict[str, list[Row]]:
    seats = [(game.id, number, seat) for game in games for number, seat in enumerate(game.seats)]
    return {
        "players": [(one.id, one.name, one.guest, one.bot, one.state, reading) for one in players],
        "games": [
            (
                game.id,
                game.rules,
                game.finished_at,
                game.month,
                game.practice,
                game.voided,
                game.rated,
                game.origin,
                game.tournament,
                game.imported,
                reading,
            )
            for game in games
        ],
        "seats": [
            (
                game,
                number,
                seat.player,
                seat.total,
                seat.upper_bonus,
                seat.extra_bonus,
                seat.full_card,
                seat.result,
                seat.disqualified,
                seat.ranked,
            )
            for game, number, seat in seats
        ],
        "boxes": [
            (game, number, seat.player, box, points)
            for game, number, seat in seats
            for box, points in seat.card.items()
        ],
    }
