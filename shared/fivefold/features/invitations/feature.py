"""Invitations: links that start a duel with whoever takes them."""

from collections.abc import AsyncIterator, Iterator

from msgspec.structs import asdict

from fivefold import times
from fivefold.engine import streams
from fivefold.engine.archiver import Archivable
from fivefold.engine.plain import PlainAggregate
from fivefold.engine.sender import Sender
from fivefold.features.declaration import Feature, History, Keys, Open, Queue
from fivefold.features.games.duels import started
from fivefold.features.invitations import audit, history, use_cases
from fivefold.features.invitations.events import InvitationExpired
from fivefold.features.invitations.history import INVITATION, PARTITION
from fivefold.store.archive import Row
from fivefold.store.opening import Store


def _rows(entry: history.LogEntry) -> Iterator[tuple[str, Row]]:
    if ending := entry.ending:
        taken, made = entry.state.taken, entry.made
        status = "expired" if isinstance(ending, InvitationExpired) else "withdrawn"
        outcome = ("taken", taken.taker, taken.game) if taken else (status, None, None)
        yield "invitations", (entry.invitation, made.maker, *outcome, made.at, ending.at)


async def _export(store: Store, player: str) -> AsyncIterator[object]:
    """Those that the player made or took. An id would let its reader take an open one."""
    log = history.PARTITION.log
    archived = await streams.archived_end(store, log)
    query = "SELECT id FROM invitations WHERE maker = ? OR taker = ? ORDER BY made_at"
    ids = [one for (one,) in await store.archive.fetch(query, player, player)] if archived else []
    async for page in streams.walk(store, log, archived, await streams.end(store, log)):
        own = (fields[1] for _, fields in page if player.encode() in fields[1])
        for entry in (history.decode_log_entry(one) for one in own):
            if player in (entry.made.maker, entry.state.taken and entry.state.taken.taker):
                ids.append(entry.invitation)
    ids += [one.id for one in (await history.read_open(store, player, "", 10_000))[0]]
    for one in dict.fromkeys(ids):
        state = await history.read(store, one)
        made, taken = state.made, state.taken
        outcome = {"taker": taken and taken.taker, "game": taken and taken.game}
        yield {"at": times.to_text(made.at), "maker": made.maker} | asdict(made.terms) | outcome


async def _start_duel(sender: Sender, entry: history.LogEntry) -> None:
    if taken := entry.state.taken:
        await started(taken.game, use_cases.start_duel(sender, entry.state))


INVITATIONS = Feature(
    "invitations",
    History(
        partitions=lambda _: [PARTITION],
        entries=Archivable(
            history.decode_log_entry,
            time_of=lambda entry: (entry.ending or entry.made).at,
            ends=lambda entry: (entry.invitation, 2) if entry.ending else None,
            plain_rows=_rows,
            tables={"invitations": ("id",)},
        ),
        queue=Queue(
            aggregate=lambda store, _: PlainAggregate(INVITATION, store),
            commands=INVITATION.commands,
            cached=1000,
            open=Open(
                "open invitation",
                gauge="fivefold_open_invitations",
                help="Links that can be taken.",
                read=lambda store, partition: store.connection.one(
                    partition.log, "ZCARD", partition.schedule
                ),
            ),
        ),
        reactions={history.DUELS: _start_duel},
        plain=INVITATION,
        check=audit.check,
        read_after_games=True,
    ),
    Keys(
        source=[history.SECRET],
        derived=[history.open_key("*"), PARTITION.schedule],
        temporary=["fivefold:{p*}:starting:*"],
    ),
    export={"invitations": _export},
)
