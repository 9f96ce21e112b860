"""Restores a backup: checks the whole file, writes it, reseeds open games and rebuilds."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import DecodeError, Struct

from fivefold import archiving, ids, times
from fivefold.engine import archiver
from fivefold.engine.archived import Stream
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.engine.subscription import UnknownEntry
from fivefold.features.deliveries import pause
from fivefold.features.games import history, solos
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import Ending
from fivefold.features.games.state import Game, fold
from fivefold.features.invitations.history import PARTITION as INVITATIONS
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.record import note
from fivefold.features.players import accounts
from fivefold.features.players import keys as player_keys
from fivefold.migrations import links
from fivefold.migrations.running import run_steps
from fivefold.store import reads
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store, StoreSettings
from fivefold_ops.backup import deliveries, file_format, invitations, operators, side_logs, target
from fivefold_ops.backup.soundness import count_sound
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.recovery.reseeding import reseed
from fivefold_ops.settings.options import variable
from fivefold_ranking.rebuild import rebuild


class Backup(NamedTuple):
    """An open file that has been checked to its end."""

    name: str
    file: IO[bytes]
    header: file_format.Header
    records: int


class Restored(Struct):
    file: str
    at: str
    """When the backup was taken."""
    games: int = 0
    events: int = 0
    accounts: int = 0
    invitations: int = 0
    reseeded: int = 0
    not_reseeded: list[str] = []
    warning: str = ""
    deliveries_paused: bool = True


@contextmanager
def checked(name: str) -> Iterator[Backup]:
    with files.reading(name) as given, tempfile.TemporaryFile() as spool:
        file: IO[bytes] = given
        if not given.seekable():
            shutil.copyfileobj(given, file := spool)
        records = file_format.read(file, name)
        header = next(records, None)
        if not isinstance(header, file_format.Header):
            raise CannotRun(f"{name} is damaged: it has no header.")
        if header.store_format > FORMAT:
            raise CannotRun(f"{name} is of a store with format {header.store_format}. Upgrade.")
        try:
            count = count_sound(header, records)
        except ValueError as flaw:
            raise file_format.damaged(name, flaw) from None
        try:
            ZoneInfo(header.time_zone)
        except (LookupError, ValueError, OSError):
            raise CannotRun(
                f"{name} needs the time zone {header.time_zone}: update tzdata."
            ) from None
        yield Backup(name, file, header, count)


def check_shape(settings: StoreSettings, backup: Backup) -> None:
    if disagreement := settings.disagreement(backup.header.partitions, backup.header.time_zone):
        flag, fixed, asked = disagreement
        raise CannotRun(
            f"{backup.name} is of a store with {flag} {fixed}, which a restore cannot change to"
            f" {asked}. Nothing was restored. Leave out {flag} and {variable(flag)}."
        )


async def restore(
    settings: StoreSettings, backup: Backup, act: Act, *, resume_deliveries: bool = False
) -> Restored:
    restored = Restored(backup.name, times.to_text(backup.header.at))
    restored.warning = (
        f"All after {restored.at} is undone: accounts that were erased since are back, bans and"
        " voids are lifted, and removed operators' tokens work. Give `fivefold reapply` a newer"
        " record."
    )
    if backup.header.lacks:
        restored.warning = f"{backup.header.lacks} {restored.warning}"
    async with target.claim(settings, backup.header) as store:
        # First of all, since a delivery service may be running.
        await pause.begin(store)
        playing = await _put_history(store, backup, restored)
        # Before any token works, so that nobody throws with a seed from the file.
        with output.bar("Reseeding") as progress:
            reseeded = await reseed(store, progress)
        restored.reseeded, restored.not_reseeded = reseeded.reseeded, reseeded.failed
        await links.put_back(store, backup.header.links)
        restored.invitations += len(backup.header.links)
        await _put_accounts(store, backup, playing)
        await run_steps(store, backup.header.store_format)
        restored.accounts = await store.connection.one(
            player_keys.ACCOUNTS, "HLEN", player_keys.ACCOUNTS
        )
        await note(store, act, "restore", restored.at)
        with output.bar("Rebuilding") as progress:
            try:
                await rebuild(store, progress)
            except UnknownEntry as unknown:
                output.warning(f"Boards and profiles were not rebuilt. {unknown}")
        if resume_deliveries:
            await pause.resume(store, act)
            restored.deliveries_paused = False
    return restored


async def _put_history(store: Store, backup: Backup, restored: Restored) -> set[str]:
    """Gives the players of open games."""
    playing: set[str] = set()
    with output.bar("Restoring") as progress:
        for number, record in enumerate(file_format.read(backup.file, backup.name)):
            progress(number, backup.records)
            if isinstance(record, file_format.InvitationLog | file_format.InvitationState):
                restored.invitations += await invitations.restore(store, record)
                await _archive_log(store, INVITATIONS)
            elif isinstance(record, file_format.SideLog | file_format.Checkpoints):
                await side_logs.restore(store, record)
                await _archive_log(store, side_logs.HOMES[record.partition_tag])
            elif isinstance(record, file_format.Actions | file_format.Operators):
                await operators.restore(store, record)
            elif isinstance(record, file_format.Outbox):
                await deliveries.restore(store, record)
            elif isinstance(record, file_format.LogPage):
                home = game_keys.PARTITIONS[record.partition]
                await target.put_streams(store, {home.log: record.entries})
                await _archive_log(store, home)
            elif isinstance(record, file_format.Challenges):
                home = game_keys.PARTITIONS[record.partition]
                await target.put_fields(
                    store, {home.challenges: record.counts, home.uptime: record.uptime}
                )
            elif isinstance(record, file_format.Games):
                playing |= await _put_games(store, record)
                restored.games += len({game.game for game in record.games})
                restored.events += sum(len(game.entries) for game in record.games) // 2
    return playing


async def _put_games(store: Store, record: file_format.Games) -> set[str]:
    """Ended ones go straight to the archive if there is one, so Redis needs no room for them."""
    home, ended = game_keys.PARTITIONS[record.partition], {}
    if store.archive.is_on:
        ended = {game.game: stream for game in record.games if (stream := _if_ended(game))}
        await archiver.take_in(store, home, ended)
    games = [game for game in record.games if game.game not in ended]
    streams = {game_keys.stream(game.game): game.entries for game in games}
    # A log that has been tampered with may list a game twice.
    await target.delete(store, streams)
    await target.put_streams(store, streams)
    await target.put_fields(store, {home.no_op_keys(game.game): game.no_op_keys for game in games})
    await target.put_fields(store, {home.seeds: {one.game: one.seed for one in games if one.seed}})
    open_games = [_folded(game) for game in games if game.seed]
    due = {(home.schedule, game.id): game.due_at for game in open_games if game.due_at}
    writes = Writes(members=dict(due))
    for game in open_games:
        solos.record(writes, game)
    await target.put_writes(store, writes)
    return {player for game in open_games for player in game.players}


def _if_ended(saved: file_format.SavedGame) -> Stream | None:
    events = saved.entries[1::2]
    with suppress(ValueError, LookupError):
        is_whole = saved.entries[-2] == b"0-%d" % len(events)
        if is_whole and not saved.seed and isinstance(history.decode_event(events[-1]), Ending):
            return Stream(events, dict(sorted(saved.no_op_keys.items())))
    return None


async def _archive_log(store: Store, partition: Partition) -> None:
    kind = archiving.partitions_of(store)[partition]
    # What follows an unknown entry stays in Redis, and the rebuild warns of it.
    with suppress(UnknownEntry):
        while store.archive.is_on and await archiver.step(store, partition, kind, None, None):
            pass


def _folded(saved: file_format.SavedGame) -> Game:
    with suppress(ValueError, LookupError):
        return fold(saved.game, map(history.decode_event, saved.entries[1::2]))
    return Game(saved.game)


async def _put_accounts(store: Store, backup: Backup, playing: set[str]) -> None:
    # Bots that are signed in here already keep their tokens.
    bots = {player async for page in accounts.walk_records(store) for player in page}
    bots = {player for player in bots if ids.is_bot(player.decode())}
    for record in file_format.read(backup.file, backup.name):
        if isinstance(record, file_format.Accounts):
            people = {
                player: raw
                for player, raw in record.records.items()
                if player not in bots and _is_readable(player, raw)
            }
            await target.put_fields(store, {player_keys.ACCOUNTS: people})
    async for page in accounts.walk_records(store):
        found = list(map(accounts.decode, page.values()))
        await accounts.index(store, found)
        for account in found:
            # Erased or banned after its games were saved; the clean-up ends them.
            if account.hidden and account.id in playing:
                await store.connection.one(
                    player_keys.LEAVING, "ZADD", player_keys.LEAVING, 0, account.id
                )


def _is_readable(player: bytes, account: bytes) -> bool:
    """One damaged account must not make a whole backup useless."""
    with suppress(DecodeError, ValueError):
        if accounts.decode(account).id.encode() == player:
            return True
    output.warning(f"The account {reads.text(player)} is damaged, and was left out.")
    return False
