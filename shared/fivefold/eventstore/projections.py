"""The stored form of projections, and the changes that can be made to them.

Lists are sorted sets whose members sort as text. Each change gives the same result in any order
between logs, so live and rebuilt projections are identical.
"""

from typing import NamedTuple, Self, cast

import msgspec

from fivefold.api.views import InboxKind
from fivefold.eventstore.commit import Conflict
from fivefold.games import keys as game_keys
from fivefold.games import signals
from fivefold.players import keys as player_keys
from fivefold.store import keys
from fivefold.store.link import Script
from fivefold.store.opening import Store

FIRST_GENERATION = "0"
ACCOUNT_LOG = "accounts"

_PROJECT = Script(__file__, "project")
_SCORE_CEILING = 9999


class BoardRow(NamedTuple):
    """Sorts by the higher score, then the earlier finish, then the smaller game id."""

    score: int
    at: int
    game: str
    player: str

    def __str__(self) -> str:
        return f"{_SCORE_CEILING - self.score:04}:{self.at:013}:{self.game}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        score, at, game, player = member.decode().split(":")
        return cls(_SCORE_CEILING - int(score), int(at), game, player)


class InboxRow(NamedTuple):
    at: int
    game: str
    version: int
    kind: InboxKind
    rules: str
    player: str

    def __str__(self) -> str:
        return f"{self.at:013}:{self.game}:{self.version:05}:{self.kind}:{self.rules}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        at, game, version, kind, rules, player = member.decode().split(":")
        return cls(int(at), game, int(version), cast(InboxKind, kind), rules, player)


def game_row(opened_at: int, game: str) -> str:
    return f"{opened_at:013}:{game}"


def game_of(row: str) -> str:
    return row.partition(":")[2]


def logs(store: Store) -> dict[str, str]:
    """The streams that projections are made from, by the name of their checkpoint."""
    partitions = {
        str(number): game_keys.PARTITIONS[number].log for number in range(store.partitions)
    }
    return partitions | {ACCOUNT_LOG: player_keys.ACCOUNT_LOG}


async def live_generation(store: Store) -> keys.Generation:
    name = await store.link.one(keys.GENERATIONS, "HGET", keys.GENERATIONS, "live")
    return keys.Generation(name.decode() if name else FIRST_GENERATION)


async def checkpoints(store: Store, generation: keys.Generation) -> dict[str, int]:
    """How many entries of each log the generation has taken in."""
    names = list(logs(store))
    found = await store.link.one(generation.checkpoints, "HMGET", generation.checkpoints, *names)
    return {name: int(number or 0) for name, number in zip(names, found, strict=True)}


class Changes:
    """A batch for `scripts/project.lua`, which gives each method its meaning."""

    def __init__(self, generation: keys.Generation) -> None:
        self.generation = generation
        self.lists: signals.Seated = []
        self._board_count: int | str = ""
        self._changes: list[tuple[object, ...]] = []
        fixed = (
            *(keys.GENERATIONS, keys.SWITCHING),
            *(generation.checkpoints, generation.hidden, generation.boards),
        )
        self._keys = {key: number for number, key in enumerate(fixed, 1)}

    def add(self, key: str, member: str) -> None:
        self._changes.append(("add", self._key(key), member))

    def remove(self, key: str, member: str) -> None:
        self._changes.append(("remove", self._key(key), member))

    def count(self, key: str, field: str, amount: int = 1) -> None:
        self._changes.append(("count", self._key(key), field, amount))

    def raise_to(self, key: str, field: str, value: int) -> None:
        self._changes.append(("raise", self._key(key), field, value))

    def offer(self, board: str, row: BoardRow) -> None:
        """Makes this the player's row on the board, unless they have a better one."""
        self._changes.append(("offer", *self._board(board), row.player, str(row)))

    def hide(self, player: str, hidden: bool, boards: list[str]) -> None:
        """Takes a player off all boards, or puts them back. `boards` are all that there are."""
        self._board_count = len(boards)
        self._changes.append(("hide", self._key(self.generation.hidden), player, hidden))
        self._changes += [("show", *self._board(board), player) for board in boards]

    async def write(self, store: Store, log: str, expected: int, checkpoint: int) -> None:
        """Raises `Conflict`, and writes nothing, if the checkpoint is not the expected one."""
        args = (
            *(self.generation.name, log, expected, checkpoint),
            *(msgspec.json.encode(self._changes), self._board_count),
            *(keys.BOARDS_CHANNEL, keys.LISTS_CHANNEL),
            signals.encode(self.lists) if self.lists else b"",
        )
        if refusal := await store.link.run(_PROJECT, list(self._keys), args):
            raise Conflict(refusal.decode(errors="replace"))

    def _key(self, key: str) -> int:
        return self._keys.setdefault(key, len(self._keys) + 1)

    def _board(self, name: str) -> tuple[int, int, str]:
        return self._key(self.generation.board(name)), self._key(self.generation.best(name)), name
