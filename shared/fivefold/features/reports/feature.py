"""Reports: what players tell the moderators about other players."""

from collections.abc import AsyncIterator

from msgspec.structs import asdict

from fivefold import times
from fivefold.engine.archiver import Archivable
from fivefold.engine.plain import PlainAggregate
from fivefold.features.declaration import Feature, History, Keys, Open, Queue
from fivefold.features.reports import audit, history, texts
from fivefold.features.reports.history import OPEN, PARTITION, REPORT
from fivefold.store.opening import Store


async def _export(store: Store, player: str) -> AsyncIterator[object]:
    """Those that the player made. One about them could give its reporter away."""
    reports = await history.read_made_by(store, player)
    for one, text in zip(reports, await texts.read(store.connection, reports), strict=True):
        told = {"text": text, "status": "closed" if one.ended else "open"}
        yield {"id": one.id, "at": times.to_text(one.made.at)} | asdict(one.made.subject) | told


REPORTS = Feature(
    "reports",
    History(
        partitions=lambda _: [PARTITION],
        entries=Archivable(
            history.decode_log_entry,
            time_of=lambda entry: (entry.closed or entry.made).at,
            ends=lambda entry: (entry.report, 2) if entry.closed else None,
        ),
        queue=Queue(
            aggregate=lambda store, _: PlainAggregate(REPORT, store),
            commands=REPORT.commands,
            cached=100,
            open=Open(
                "open report",
                gauge="fivefold_open_reports",
                help="Reports that wait for a moderator.",
                read=lambda store, _: store.connection.one(OPEN, "ZCARD", OPEN),
            ),
        ),
        plain=REPORT,
        check=audit.check,
    ),
    Keys(source=[texts.TEXTS], derived=[OPEN]),
    audit=audit.check_closings,
    export={"reports": _export},
    erase=texts.erase,
)
