"""Games in a backup, and back. Each is saved as it stood after some whole command."""

from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from fivefold import ids
from fivefold.batches import batched
from fivefold.engine import archiver, streams
from fivefold.engine.archived import Stream
from fivefold.engine.commit import Writes
from fivefold.engine.streams import Entry
from fivefold.features.games import history, sleep, snapshot
from fivefold.features.games import keys as game_keys
from fivefold.features.games.aggregate import derived
from fivefold.features.games.events import LIFECYCLE, Ending, Revealing
from fivefold.features.games.history import LogEntry
from fivefold.features.games.snapshot import Snapshot, StoredGame
from fivefold.features.games.state import Game, fold
from fivefold.features.games.uptime import LAST_DUE
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import file_format, histories, target
from fivefold_ops.backup.amounts import Restored, Tally
from fivefold_ops.backup.file_format import Chunk, Games, SavedGame, flat

COPIES = "copies of sleeping games"


async def in_redis(store: Store, moment: Snapshot, tally: Tally) -> AsyncIterator[Chunk]:
    """Yields the open games of a partition, and its counts."""
    async for chunk in _read_open(store, moment, sorted(moment.seeded), tally):
        yield chunk
    yield file_format.Challenges(moment.partition, moment.challenges, moment.uptime)


async def ended_in(
    store: Store, partition: int, after: int, page: list[Entry], tally: Tally
) -> list[Games]:
    """Reads the games that a page of a log ends. The page should follow the entry `after`."""
    ended = []
    for entry_id, fields in page:
        number = streams.number_of(entry_id)
        if number > after + 1:
            tally.warnings.append(_flaw(partition, after + 1, "nothing"))
        after = number
        if entry := _decoded(partition, fields[1]):
            tally[_logged(partition)] += entry.version == 1
            ended += [entry.game] if isinstance(entry.event, Ending) else []
        else:
            tally.warnings.append(_flaw(partition, number, "unreadable or misplaced data"))
    chunks = []
    for some in batched(ended, file_format.GAMES_PER_CHUNK):
        # Before the games, since they leave Redis together.
        no_ops = await _read_no_op_keys(store, some)
        games = []
        for game, entries in (await history.read_entries(store, some)).items():
            if isinstance(entries, StoreDown):
                raise entries
            keys = entries.no_op_keys if isinstance(entries, streams.Archived) else no_ops[game]
            games.append(_saved(game, [] if isinstance(entries, Exception) else entries, b"", keys))
        chunks.append(_chunk(partition, games, tally))
    return chunks


async def asleep(store: Store, moment: Snapshot, after: int) -> AsyncIterator[tuple[Games, Tally]]:
    """Yields the games that a step later than `after` has put to sleep."""
    due = sorted(game for game, mark in moment.asleep.items() if mark.number > after)
    for some in batched(due, file_format.GAMES_PER_CHUNK):
        games, tally = [], Tally()
        for game, whole in (await snapshot.read_asleep(store, moment, some)).items():
            if isinstance(whole, Exception):
                tally.warnings.append(f"The sleeping game {game} cannot be read: {whole}")
                tally.lost.append(game)
            else:
                numbered = [(b"0-%d" % n, [b"e", event]) for n, event in enumerate(whole.events, 1)]
                games.append(_saved(game, numbered, whole.seed, whole.no_op_keys))
        tally[COPIES] = len(games)
        yield Games(moment.partition, games), tally


async def any_is_readable(store: Store, games: list[str]) -> bool:
    for game in games:
        entries = (await snapshot.read_open(store, [game]))[game].entries
        if entries and not isinstance(entries, Exception):
            return True
    return False


def count_asleep(moment: Snapshot) -> Tally:
    """Counts all that sleep, whichever backup has copied them."""
    games, events = len(moment.asleep), sum(mark.version for mark in moment.asleep.values())
    return Tally({"games": games, "events": events, _found(moment.partition): games})


async def left_out(store: Store, moment: Snapshot, tally: Tally) -> AsyncIterator[Games]:
    """Yields the open games that have lost their seeds. `tally` must count all the others.

    Only the whole log names them, so it is read only if it begins more games than were found.
    """
    number = moment.partition
    if (last := await streams.end(store, game_keys.PARTITIONS[number].log)) < moment.end:
        tally.warnings.append(_flaw(number, last + 1, "nothing"))
    if tally[_logged(number)] <= tally[_found(number)]:
        return
    listings = snapshot.walk_games(store, moment, lambda *_: None)
    known = moment.seeded | moment.asleep.keys()
    games = [one.game async for one in listings if not (one.ended or one.game in known)]
    tally.warnings += [f"Game {game} has no seed, and no end in the log." for game in games]
    async for chunk in _read_open(store, moment, games, tally):
        yield chunk


async def _read_open(
    store: Store, moment: Snapshot, games: list[str], tally: Tally
) -> AsyncIterator[Games]:
    log, position = game_keys.PARTITIONS[moment.partition].log, moment.end
    logged_later: dict[str, int] = {}
    for some in batched(games, file_format.GAMES_PER_CHUNK):
        stored = await snapshot.read_open(store, some)
        # After the games, so that the log has every event of theirs that it will ever have.
        end = await streams.end(store, log)
        later = snapshot.walk_entries(store, moment.partition, position, end, lambda *_: None)
        async for _, entry in later:
            logged_later.setdefault(entry.game, entry.version)
        position, saved = end, []
        for game in some:
            entries, seed = _before(logged_later.get(game), stored[game])
            saved.append(_saved(game, entries, seed, stored[game].no_op_keys))
        yield _chunk(moment.partition, saved, tally)


def _before(version: int | None, stored: StoredGame) -> tuple[list[Entry], bytes]:
    """Leaves off the command that gave this version, and all that followed."""
    entries, seed = stored.entries, stored.seed
    if isinstance(entries, Exception):
        return [], b""
    if version and version <= len(entries):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            events, kept = [history.decode_event(fields[1]) for _, fields in entries], version - 1
            while kept and not (
                events[kept].idempotency_hash or type(events[kept - 1]) in LIFECYCLE
            ):
                kept -= 1
            seeds = (event.seed for event in events[kept:] if isinstance(event, Revealing))
            return entries[:kept], next(seeds, seed)
    return entries, seed


async def _read_no_op_keys(store: Store, games: list[str]) -> dict[str, dict[bytes, bytes]]:
    names = [game_keys.no_op_keys(game) for game in games]
    found = await store.connection.read(names[0], [("HGETALL", name) for name in names])
    return dict(zip(games, map(fields_in, found), strict=True))


def _saved(game: str, entries: list[Entry], seed: bytes, no_ops: dict[bytes, bytes]) -> SavedGame:
    kept = {key: version for key, version in no_ops.items() if int(version) <= len(entries)}
    return SavedGame(game, flat(entries), seed, kept)


def _chunk(partition: int, games: list[SavedGame], tally: Tally) -> Games:
    lost = [one.game for one in games if not one.entries]
    tally.warnings += [f"Game {game} is in the log, but has no events." for game in lost]
    tally.lost += lost
    tally[_found(partition)] += len(games)
    tally["games"] += len(games) - len(lost)
    tally["events"] += sum(len(one.entries) for one in games) // 2
    return Games(partition, [one for one in games if one.entries])


def _decoded(partition: int, stored: bytes) -> LogEntry | None:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        entry = history.decode_log_entry(stored)
        if ids.is_game_id(entry.game) and ids.partition_of(entry.game) == partition:
            return entry
    return None


def _flaw(partition: int, number: int, found: str) -> str:
    return f"The log of partition {partition} has {found} at entry {number}."


def _logged(partition: int) -> str:
    return f"logged in p{partition}"


def _found(partition: int) -> str:
    return f"found in p{partition}"


async def restore(
    store: Store,
    chunk: file_format.LogPage | file_format.Challenges | file_format.Games,
    restored: Restored,
) -> set[str]:
    """Gives the players of the chunk's open games."""
    partition = game_keys.PARTITIONS[chunk.partition]
    if isinstance(chunk, file_format.Games):
        restored.games += len({game.game for game in chunk.games})
        restored.events += sum(len(game.entries) for game in chunk.games) // 2
        return await _put_games(store, chunk)
    if isinstance(chunk, file_format.Challenges):
        # Games are read after this hash, so they may have clocks that it does not know of.
        known = {name: one for name, one in chunk.uptime.items() if name != LAST_DUE.encode()}
        await target.put_fields(
            store, {partition.challenges: chunk.counts, partition.uptime: known}
        )
    else:
        await target.put_streams(store, {partition.log: chunk.entries})
        await histories.archive_log(store, partition)
    return set()


async def _put_games(store: Store, chunk: file_format.Games) -> set[str]:
    """Writes games. Ended ones go straight to the archive, if any, and take no room in Redis."""
    partition, ended = game_keys.PARTITIONS[chunk.partition], {}
    if store.archive.is_on:
        ended = {game.game: stream for game in chunk.games if (stream := _if_ended(game))}
        await archiver.take_in(store, partition, ended)
    games = [game for game in chunk.games if game.game not in ended]
    streams = {game_keys.stream(game.game): game.entries for game in games}
    # A log that has been tampered with may list a game twice.
    await target.delete(store, streams)
    await target.put_streams(store, streams)
    await target.put_fields(
        store, {partition.no_op_keys(game.game): game.no_op_keys for game in games}
    )
    await target.put_fields(
        store, {partition.seeds: {one.game: one.seed for one in games if one.seed}}
    )
    open_games = [_folded(game) for game in games if game.seed]
    writes = Writes()
    for game in open_games:
        writes.update({}, derived(game))
    await target.put_writes(store, writes)
    await sleep.put_restored_to_sleep(store, partition, [game.id for game in open_games])
    return {player for game in open_games for player in game.players}


def _if_ended(saved: file_format.SavedGame) -> Stream | None:
    events = saved.entries[1::2]
    with suppress(ValueError, LookupError):
        is_whole = saved.entries[-2] == b"0-%d" % len(events)
        if is_whole and not saved.seed and isinstance(history.decode_event(events[-1]), Ending):
            return Stream(events, dict(sorted(saved.no_op_keys.items())))
    return None


def _folded(saved: file_format.SavedGame) -> Game:
    with suppress(ValueError, LookupError):
        return fold(saved.game, map(history.decode_event, saved.entries[1::2]))
    return Game(saved.game)
