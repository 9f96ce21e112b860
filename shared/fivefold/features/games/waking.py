"""Brings sleeping games back to Redis, in the commit of the batch that has a command for them."""

from collections.abc import Mapping

from fivefold.engine.commit import Writes
from fivefold.engine.sleeping import SLEEPING, Copy, Mark
from fivefold.features.games import sealing, solos
from fivefold.features.games.keys import GamePartition
from fivefold.features.games.state import Game
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged, StoreDown, StoreError
from fivefold.store.opening import Store


class Waking:
    """The games that one batch wakes. Any step of sleep since it began refuses its commit."""

    def __init__(self, store: Store, partition: GamePartition) -> None:
        self._store = store
        self._partition = partition
        self._writes = Writes()

    async def wake(
        self, games: Mapping[str, Game], copies: Mapping[str, Copy]
    ) -> dict[str, bytes | StoreError]:
        """Returns each game's seed, or why it cannot wake."""
        partition, seeds = self._partition, dict[str, bytes | StoreError]()
        counted = {game: self._counts_of(games[game]) for game in copies}
        fields = list({field for some in counted.values() for field in some})
        requests: list[Request] = [("HVALS", partition.sealing)]
        requests += [("HGET", partition.marks(game), game) for game in copies]
        requests += [("HGET", *field) for field in fields]
        # Confirmed, since a failover that lost the marks would also bring back the old fence.
        keys, *replies = await self._store.connection.read(partition.log, requests, confirmed=True)
        counts = {
            field: int(stored or 0)
            for field, stored in zip(fields, replies[len(copies) :], strict=True)
        }
        for (game, copy), mark in zip(copies.items(), replies, strict=False):
            if not mark or Mark.decode(mark) != copy.mark:
                seeds[game] = StoreDown("The game has just woken. Send the command again.")
                continue
            try:
                seeds[game] = seed = sealing.seed_of(keys, game, copy)
            except Damaged as damage:
                seeds[game] = Damaged(f"Game {game} cannot be read: {damage}")
                continue
            self._put_back(games[game], copy, seed)
            for field in counted[game]:
                counts[field] -= 1
                self._writes.fields[field] = b"%d" % counts[field] if counts[field] > 0 else b""
        return seeds

    def write(self, writes: Writes) -> None:
        """Puts its writes before those of the batch's commands."""
        writes.streams[:0] = self._writes.streams
        writes.entries[:0] = self._writes.entries
        writes.fields = self._writes.fields | writes.fields
        writes.members = self._writes.members | writes.members

    def _counts_of(self, game: Game) -> list[tuple[str, str]]:
        """The hash fields that count the game while it sleeps."""
        found = [(self._partition.archived, SLEEPING)]
        if len(game.players) == 1:
            found.append((self._partition.sleeping_solos(game.players[0]), game.players[0]))
        return found

    def _put_back(self, game: Game, copy: Copy, seed: bytes) -> None:
        partition, writes, stream = self._partition, self._writes, copy.at_mark()
        for event in stream.events:
            writes.append(partition.stream(game.id), event)
        for key, version in stream.no_op_keys.items():
            writes.fields[partition.no_op_keys(game.id), key] = version
        writes.fields[partition.seeds, game.id] = seed
        writes.fields[partition.marks(game.id), game.id] = b""
        solos.write(writes, game)
