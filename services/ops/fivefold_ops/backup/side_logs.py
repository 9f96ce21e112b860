"""The pools, the rating stream and the tournaments in a backup, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.features.pools import history as pools
from fivefold.features.pools.state import evolve, players_in
from fivefold.features.ratings import history as ratings
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.state import Tournament
from fivefold.store import reads
from fivefold.store.opening import Store
from fivefold_ops.backup import target
from fivefold_ops.backup.file_format import Checkpoints, SideLog, Writer, flat
from fivefold_ops.backup.remains import Logs

E = TypeVar("E")

HOMES = {home.tag: home for home in (ratings.PARTITION, pools.PARTITION, tournaments.PARTITION)}

Cut = dict[Partition, tuple[int, dict[bytes, bytes]]]
"""The end of each log, and the checkpoints beside it."""


async def cut(store: Store) -> Cut:
    """Before the record and the snapshots, so that the file has all that these follow from."""
    found = {}
    for home in HOMES.values():
        requests = [(reads.LAST_ID, home.log), ("HGETALL", home.checkpoints)]
        last, pairs = await reads.read_atomically(store, requests)
        found[home] = streams.number_of(last), reads.fields_in(pairs)
    return found


async def with_latest_pairs(store: Store, places: Cut) -> Cut:
    """After the snapshots, or two searches whose duel is in them would be paired again."""
    _, checkpoints = places[pools.PARTITION]
    return places | {pools.PARTITION: (await streams.end(store, pools.PARTITION.log), checkpoints)}


async def save(logs: Logs, writer: Writer, places: Cut) -> None:
    for home, (end, checkpoints) in places.items():
        async for page in logs.pages(home, end):
            writer.write(SideLog(home.tag, flat(page)))
        if checkpoints:
            writer.write(Checkpoints(home.tag, checkpoints))


async def restore(store: Store, record: SideLog | Checkpoints) -> None:
    home = HOMES[record.partition_tag]
    if isinstance(record, Checkpoints):
        await target.put_fields(store, {home.checkpoints: record.checkpoints})
        return
    await target.put_streams(store, {home.log: record.entries})
    if home is pools.PARTITION:
        await _restore_searches(store, record.entries[1::2])
    elif home is tournaments.PARTITION:
        await _restore_tournaments(store, record.entries[1::2])


async def _restore_searches(store: Store, stored: list[bytes]) -> None:
    events, writes = list(readable(stored, pools.decode_event)), Writes()
    players = {player for event in events for player in players_in(event)}
    after = dict(before := await pools.read(store, players))
    for event in events:
        evolve(after, event)
    for player in players:
        pools.record(writes, player, before.get(player), after.get(player), store.clock.now())
    await target.put_writes(store, writes)


async def _restore_tournaments(store: Store, stored: list[bytes]) -> None:
    events, writes = defaultdict[str, list[tuple[int, bytes]]](list), Writes()
    for entry in readable(stored, tournaments.decode_log_entry):
        events[entry.tournament].append((entry.version, streams.encode(entry.event)))
    await target.put_logged(
        store, {tournaments.PARTITION.stream(one): events[one] for one in events}
    )
    for one, state in (await tournaments.read_many(store, events, confirmed=False)).items():
        if isinstance(state, Tournament) and state.history:
            tournaments.record(state, state.history[-len(events[one]) :], writes)
    await target.put_writes(store, writes)


def readable(stored: Iterable[bytes], decode: Callable[[bytes], E]) -> Iterator[E]:
    """Damage is copied as it is, for `fivefold audit` to report."""
    for content in stored:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield decode(content)
