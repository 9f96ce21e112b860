"""The turns of duels and tables, for webhooks. They are too many for the log, and are not kept."""

import msgspec
from msgspec import Struct

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.features.games.events import DiceReseeded
from fivefold.features.games.keys import GamePartition
from fivefold.features.games.state import Game

KEPT = 50_000
"""In each partition, while no delivery service takes them."""


class TurnBegan(Struct, array_like=True, frozen=True, gc=False):
    """This is a storage contract."""

    game: str
    version: int
    at: int
    player: str
    players: tuple[str, ...]
    rules: str
    deadline: int | None
    private: bool = False


decode = msgspec.msgpack.Decoder(TurnBegan).decode


def write(writes: Writes, partition: GamePartition, game: Game) -> None:
    """Appends to the stream of turns, if the game's latest event has begun a turn."""
    last = game.history[-1]
    is_new = game.turn_began == last.at and not game.throws and type(last) is not DiceReseeded
    if len(game.players) > 1 and game.status == "playing" and is_new:
        writes.append(
            partition.turns,
            streams.encode(
                TurnBegan(
                    game.id,
                    game.version,
                    last.at,
                    game.players[game.turn],
                    game.players,
                    game.rules.id,
                    game.deadline,
                    game.private,
                )
            ),
        )
        writes.trims[partition.turns] = KEPT
