"""Backs up a store while play goes on. Each game is saved as it stood after some whole command."""

from collections.abc import AsyncIterator
from contextlib import closing, suppress
from functools import partial
from typing import IO

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.features.games import history, snapshot
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import LIFECYCLE, ChallengeDeclined, DiceReseeded, GameFinished
from fivefold.features.games.snapshot import Listing, Snapshot, StoredGame
from fivefold.features.invitations.history import PARTITION as INVITATIONS
from fivefold.features.players import accounts
from fivefold.features.players import keys as player_keys
from fivefold.migrations import links as old_links
from fivefold.store import meta
from fivefold.store.opening import Store
from fivefold.store.reads import fields_in
from fivefold_ops.backup import deliveries, file_format, invitations, operators, side_logs
from fivefold_ops.backup.file_format import SavedGame, flat
from fivefold_ops.backup.remains import Logs
from fivefold_ops.io.output import Advance


class Saved(Struct):
    file: str
    at: str
    games: int = 0
    events: int = 0
    accounts: int = 0
    invitations: int = 0
    warnings: list[str] = []
    """Damage that was met on the way. The rest is in the file."""
    lacks: str = ""
    """What is missing, if the archive could not be read."""


async def save(store: Store, logs: Logs, file: IO[bytes], name: str, progress: Advance) -> Saved:
    now, reactions = store.clock.now(), await invitations.read_checkpoints(store)
    outboxes, sides = await deliveries.cut(store), await side_logs.cut(store)
    acted, roster = await operators.cut(store)
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    saved = Saved(name, times.to_text(now), lacks=logs.lacks)
    done, total = 0, sum(one.end for one in snapshots)
    # Before the log, since a link is deleted after it has become an invitation.
    links = await old_links.for_backup(store)
    invited = await streams.end(store, INVITATIONS.log)
    sides = await side_logs.with_latest_pairs(store, sides)
    # Whichever version of Fivefold can open the store can restore its backup.
    settings = await meta.read(store.connection)
    version = settings.format if settings else store.format
    with closing(file_format.Writer(file, version, logs.fit)) as writer:
        shape = (store.id, store.partitions, store.time_zone)
        writer.write(file_format.Header(store.format, *shape, now, store.epochs, links))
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
        saved.invitations = len(links) + await invitations.save(
            store, logs, writer, invited, reactions
        )
        await operators.save(store, writer, acted, roster)
        await side_logs.save(logs, writer, sides)
        for outbox in outboxes:
            writer.write(outbox)
        # After the games, so that everyone who has played is there.
        async for records in _accounts(store):
            writer.write(file_format.Accounts(records))
        saved.accounts = await store.connection.one(
            player_keys.ACCOUNTS, "HLEN", player_keys.ACCOUNTS
        )
        writer.seal()
    return saved


async def _batches(logs: Logs, moment: Snapshot, saved: Saved) -> AsyncIterator[list[Listing]]:
    listings: list[Listing] = []
    async for listing in logs.games(moment, partial(_flaw, saved, moment.partition)):
        listings.append(listing)
        if len(listings) == file_format.GAMES_PER_RECORD:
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
        reached = fields_in(pairs)
        if isinstance(whole := stored[listing.game].entries, streams.Archived):
            reached = whole.no_op_keys
        kept = {key: version for key, version in reached.items() if int(version) <= len(entries)}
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
            revealing = DiceReseeded | GameFinished | ChallengeDeclined
            seeds = (event.seed for event in later[kept:] if isinstance(event, revealing))
            return entries[: listed + kept], next(seeds, seed)
    return entries, seed


async def _accounts(store: Store) -> AsyncIterator[dict[bytes, bytes]]:
    """Whoever gives up a name meanwhile is saved again, so that no two end up with one name."""
    place = await streams.end(store, player_keys.ACCOUNT_LOG)
    async for records in accounts.walk_records(store):
        yield records
    while changes := await streams.read(store, player_keys.ACCOUNT_LOG, place, 1000):
        place = streams.number_of(changes[-1][0])
        players = [accounts.decode_change(fields[1]).player.encode() for _, fields in changes]
        found = await store.connection.one(
            player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *players
        )
        yield {player: record for player, record in zip(players, found, strict=True) if record}
