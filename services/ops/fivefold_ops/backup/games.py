"""Games in a backup, and back. Each is saved as it stood after some whole command."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

import msgspec

from fivefold.engine import archiver, streams
from fivefold.engine.archived import Stream
from fivefold.engine.commit import Writes
from fivefold.engine.streams import Entry
from fivefold.features.games import history, snapshot
from fivefold.features.games import keys as game_keys
from fivefold.features.games.aggregate import derived
from fivefold.features.games.events import LIFECYCLE, Ending, Revealing
from fivefold.features.games.snapshot import Listing, Snapshot, StoredGame
from fivefold.features.games.state import Game, fold
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in
from fivefold_ops.backup import file_format, histories, target
from fivefold_ops.backup.amounts import Restored, Saved
from fivefold_ops.backup.file_format import SavedGame, flat
from fivefold_ops.backup.remains import Logs
from fivefold_ops.io.output import Advance


async def save(
    store: Store,
    logs: Logs,
    writer: file_format.Writer,
    snapshots: list[Snapshot],
    saved: Saved,
    progress: Advance,
) -> None:
    done, total = 0, sum(one.end for one in snapshots)
    for one in snapshots:
        async for listings in _batches(logs, one, saved):
            games = await _read(store, listings, saved)
            writer.write(file_format.Games(one.partition, games))
            saved.games += len(games)
            saved.events += sum(len(game.entries) // 2 for game in games)
            done += sum(len(listing.entries) for listing in listings)
            progress(done, total)
        async for page in logs.pages(game_keys.PARTITIONS[one.partition], one.end):
            writer.write(file_format.LogPage(one.partition, flat(page)))
        writer.write(file_format.Challenges(one.partition, one.challenges, one.uptime))


async def _batches(logs: Logs, moment: Snapshot, saved: Saved) -> AsyncIterator[list[Listing]]:
    listings: list[Listing] = []
    async for listing in logs.games(moment, partial(_flaw, saved, moment.partition)):
        listings.append(listing)
        if len(listings) == file_format.GAMES_PER_CHUNK:
            yield listings
            listings = []
    if listings:
        yield listings


def _flaw(saved: Saved, partition: int, first: int, _last: int, found: str) -> None:
    saved.warnings.append(f"The log of partition {partition} has {found} at entry {first}.")


async def _read(store: Store, listings: list[Listing], saved: Saved) -> list[SavedGame]:
    # Before the games, since they leave Redis together.
    names = [game_keys.no_op_keys(listing.game) for listing in listings]
    no_ops = await store.connection.read(names[0], [("HGETALL", name) for name in names])
    stored = await snapshot.read_games(store, listings)
    games = []
    for listing, pairs in zip(listings, no_ops, strict=True):
        entries, seed = _as_in_the_snapshot(listing, stored[listing.game])
        if not entries:
            saved.warnings.append(f"Game {listing.game} is in the log, but has no events.")
            continue
        versions = fields_in(pairs)
        if isinstance(whole := stored[listing.game].entries, streams.Archived):
            versions = whole.no_op_keys
        kept = {key: version for key, version in versions.items() if int(version) <= len(entries)}
        games.append(SavedGame(listing.game, flat(entries), seed, kept))
    return games


def _as_in_the_snapshot(listing: Listing, stored: StoredGame) -> tuple[list[Entry], bytes]:
    """Leaves off the first command that the log has after the snapshot, and all that followed."""
    entries, seed, _ = stored
    if isinstance(entries, Exception):
        return [], b""
    listed = listing.entries[-1].version
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        later = [history.decode_event(fields[1]) for _, fields in entries[listed:]]
        kept = next((n for n, event in enumerate(later) if type(event) in LIFECYCLE), None)
        if kept is not None and not listing.ended:
            while kept and not later[kept].idempotency_hash:
                kept -= 1
            seeds = (event.seed for event in later[kept:] if isinstance(event, Revealing))
            return entries[: listed + kept], next(seeds, seed)
    return entries, seed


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
        await target.put_fields(
            store, {partition.challenges: chunk.counts, partition.uptime: chunk.uptime}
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
