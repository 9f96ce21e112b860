"""What a backup can save of a store whose archive is lost: all that Redis still has.

Each log has lost its start, and with it the first entries of whatever was open then. Those are
made again from the streams. The log is then numbered from 1, so that the restored store has no gap.
"""

from bisect import bisect
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from fivefold import declared, ids
from fivefold.batches import batched
from fivefold.engine import archiver, idempotency, streams
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Plain
from fivefold.engine.streams import Entry
from fivefold.features.deliveries import webhooks
from fivefold.features.games import history as games
from fivefold.features.games import keys as game_keys
from fivefold.features.games import snapshot
from fivefold.features.games.events import First, GameStarted, Lifecycle
from fivefold.features.imports import history as imports
from fivefold.features.moderation import actions
from fivefold.store import meta, reads
from fivefold.store.archive import ArchiveDown
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold_ops.backup import file_format
from fivefold_ops.backup.file_format import Chunk
from fivefold_ops.io.output import counted, warning

_STREAMS_PER_READ = 100
_ENTRIES_PER_PAGE = 1000

_Logged = Iterator[tuple[int, bytes]]
"""An aggregate's log entries, each with the version of its event."""


class Logs:
    """A store's logs as a backup saves them."""

    lacks = cause = ""
    """What is missing from them, and why."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def pages(self, partition: Partition, after: int, end: int) -> AsyncIterator[list[Entry]]:
        return streams.walk(self._store, partition.log, after, end)

    def fit(self, chunk: Chunk) -> Chunk | None:
        """Makes a chunk agree with these logs, or leaves it out."""
        return chunk


async def logs_of(store: Store) -> Logs:
    try:
        await store.archive.check()
    except ArchiveDown as down:
        histories = declared.histories(store)
        moved = {
            partition: await archiver.read_progress(store, partition) for partition in histories
        }
        snapshots = [await snapshot.take_snapshot(store, one) for one in range(store.partitions)]
        asleep = {game for one in snapshots for game in one.asleep}
        if asleep or any(one.log for one in moved.values()):
            kinds = {partition: _GAMES for partition in histories if partition.number is not None}
            kinds |= {
                partition: _kind_of(one.plain, one.entries.decode)
                for partition, one in histories.items()
                if one.plain
            }
            starts = {
                partition.name: await _start_of(
                    store, partition, moved[partition].log, kind, asleep
                )
                for partition, kind in kinds.items()
            }
            return _Remains(store, starts, _what_is_lost(moved, len(asleep)), down.cause)
    return Logs(store)


class _Start(NamedTuple):
    lost: int
    """How many entries had left Redis."""
    entries: list[bytes]
    """What takes their place."""
    dropped: list[int]
    """The numbers of the later entries that are about sleeping games, which are lost."""


class _Remains(Logs):
    """Logs that no stream can make again, such as the rating stream, are left out."""

    def __init__(self, store: Store, starts: dict[str, _Start], lacks: str, cause: str) -> None:
        super().__init__(store)
        self.lacks, self.cause = lacks, cause
        self._starts = starts
        self._saved_games: set[str] = set()
        self._challenges = Counter[str]()

    async def pages(self, partition: Partition, after: int, end: int) -> AsyncIterator[list[Entry]]:
        assert not after, "only a single file is taken without the archive"
        if not (start := self._starts.get(partition.name)):
            return
        first = [(b"0-%d" % n, [b"e", entry]) for n, entry in enumerate(start.entries, 1)]
        for page in batched(first, _ENTRIES_PER_PAGE):
            yield page
        dropped = set(start.dropped)
        async for page in streams.walk(self._store, partition.log, start.lost, end):
            kept = [
                (b"0-%d" % self._renumbered(partition.name, streams.number_of(at)), e)
                for at, e in page
                if streams.number_of(at) not in dropped
            ]
            if kept:
                yield kept

    def fit(self, chunk: Chunk) -> Chunk | None:
        match chunk:
            case file_format.Header():
                # No cursor of the old logs means anything in the new ones.
                began = max(chunk.at, meta.epoch_of(chunk.epochs) + 1)
                epoch = meta.Epoch(began, began - 1, (0,) * chunk.partitions)
                return replace(chunk, epochs=(*chunk.epochs, epoch), lacks=self.lacks)
            case file_format.Games():
                self._saved_games |= {one.game for one in chunk.games}
                self._challenges.update(filter(None, map(_challenge_scope, chunk.games)))
            case file_format.Challenges():
                # They follow their partition's open games, and must not count those that slept.
                counts = {scope: b"%d" % count for scope, count in self._challenges.items()}
                self._challenges.clear()
                return replace(chunk, counts=counts)
            case file_format.Actions():
                entries = list(chunk.entries)
                entries[1::2] = map(self._fit_action, entries[1::2])
                return replace(chunk, entries=entries)
            case file_format.Checkpoints():
                # Reactions are safe to repeat, and the rater begins again.
                return None
            case file_format.Outbox() if chunk.webhook:
                positions = webhooks.decode(chunk.webhook).starts
                positions |= {log.decode(): int(at) for log, at in chunk.checkpoints.items()}
                checkpoints = {
                    log.encode(): b"%d" % self._renumbered(log, positions[log]) for log in positions
                }
                return replace(chunk, checkpoints=checkpoints)
        return chunk

    def _renumbered(self, log: str, number: int) -> int:
        start = self._starts.get(log)
        if not start:
            return number
        return len(start.entries) + max(0, number - start.lost) - bisect(start.dropped, number)

    def _fit_action(self, stored: bytes) -> bytes:
        """The void of a lost game stays in the record, but has nothing left to take back."""
        with suppress(ValueError):
            action = actions.decode(stored)
            if (one := action.correction) and one.game not in self._saved_games:
                return actions.encode(replace(action, correction=None))
            if one:
                follows = self._renumbered(game_keys.partition_of(one.game).name, one.follows)
                return actions.encode(replace(action, correction=replace(one, follows=follows)))
            if closing := action.closing:
                ends = zip(game_keys.PARTITIONS, closing.logs, strict=False)
                logs = [self._renumbered(partition.name, end) for partition, end in ends]
                return actions.encode(
                    replace(action, closing=replace(closing, logs=logs, imported=0))
                )
        return stored


def _challenge_scope(game: file_format.SavedGame) -> str | None:
    """Returns the limit that a game counts toward: an open duel does, and a table that waits."""
    with suppress(ValueError):
        events = list(map(games.decode_event, game.entries[1::2] if game.seed else ()))
        if events and isinstance(first := events[0], First):
            has_started = any(isinstance(event, GameStarted) for event in events)
            if len(first.players) == 2 or not has_started:
                return ids.challenge_scope(first.players)
    return None


def _what_is_lost(moved: dict[Partition, archiver.Progress], asleep: int) -> str:
    ended = sum(one.streams for partition, one in moved.items() if partition.number is not None)
    plain = (counted(moved[one.partition].streams, one.noun) for one in declared.plain().values())
    *parts, last = counted(ended, "game"), *plain
    return (
        f"This backup lacks what was in the archive: {', '.join(parts)} and {last} that had ended,"
        f" and {counted(asleep, 'sleeping game')}."
        " Boards, profiles and ratings count only the games that it has, and players must search"
        f" again.{' Imported results must be imported again.' * bool(moved[imports.PARTITION].log)}"
    )


class _Kind(NamedTuple):
    decode_event: Callable[[bytes], Any]
    log_of: Callable[[str, list[Any]], _Logged]
    names: Callable[[bytes], tuple[str, int]]
    """The aggregate and the version of a log entry."""


async def _start_of(
    store: Store, partition: Partition, lost: int, kind: _Kind, asleep: set[str]
) -> _Start:
    due: dict[tuple[str, int], bytes] = {}
    async for names in reads.walk_keys(store, partition.stream("*")):
        for batch in batched(names, _STREAMS_PER_READ):
            some = [one.removeprefix(partition.stream("")) for one in batch]
            stored = await streams.read_from_redis(store, partition, some)
            for name, entries in zip(some, stored, strict=True):
                try:
                    events = streams.decoded(name, entries, kind.decode_event)
                    due |= {(name, version): entry for version, entry in kind.log_of(name, events)}
                except (Damaged, LookupError, AttributeError, AssertionError):
                    warning(f"{partition.stream(name)} is damaged, and may be left out.")
    dropped = []
    # After the streams, so that each of their events has either left the log or is found here.
    async for page in streams.walk(
        store, partition.log, lost, await streams.end(store, partition.log)
    ):
        for entry_id, fields in page:
            with suppress(ValueError):
                due.pop(named := kind.names(fields[1]), None)
                dropped += [streams.number_of(entry_id)] if named[0] in asleep else []
    return _Start(lost, list(due.values()), dropped)


def _game_log(game: str, events: list[Any]) -> _Logged:
    command = b""
    for version, event in enumerate(events, 1):
        command = event.idempotency_hash[: idempotency.KEY_HASH_BYTES] or command
        if isinstance(event, Lifecycle):
            yield version, games.encode(games.log_entry(game, events, version, command))


def _game_named(stored: bytes) -> tuple[str, int]:
    entry = games.decode_log_entry(stored)
    return entry.game, entry.version


def _kind_of(plain: Plain[Any, Any], decode: Callable[[bytes], Any]) -> _Kind:
    def log_of(name: str, events: list[Any]) -> _Logged:
        state = plain.new(name)
        for version, event in enumerate(events, 1):
            plain.evolve(state, event)
            yield version, streams.encode(plain.log_entry(state, version))

    return _Kind(plain.decode_event, log_of, lambda stored: plain.logged(decode(stored))[:2])


_GAMES = _Kind(games.decode_event, _game_log, _game_named)
