"""Imports: an older site's results, and who its players are here."""

from collections.abc import AsyncIterator, Iterator

from msgspec.structs import astuple

from fivefold import times
from fivefold.engine import streams
from fivefold.engine.archiver import Archivable
from fivefold.features.declaration import Feature, Figures, Gauge, History, Keys
from fivefold.features.imports import history, identities
from fivefold.features.imports.audit import check_imports
from fivefold.features.moderation import standings
from fivefold.store.archive import Row
from fivefold.store.opening import Store


def _rows(one: history.Imported) -> Iterator[tuple[str, Row]]:
    yield "imported_results", astuple(one)
    yield "card_index", (one.rules, one.finished_at, one.id, one.player, one.total)


async def _results(store: Store, player: str) -> AsyncIterator[object]:
    found = await history.of_player(store, player)
    corrected = await standings.read(store, [one.id for one in found])
    for one, standing in zip(found, corrected, strict=True):
        yield {
            "id": one.id,
            "rules": one.rules,
            "total": one.total,
            "finished_at": times.to_text(one.finished_at),
            "imported_at": times.to_text(one.imported_at),
            "voided": standing.voids_all(seats=1),
        }


async def _figures(store: Store) -> Figures:
    count = await streams.end(store, history.LOG.stream, confirmed=False)
    gauge = Gauge("fivefold_imported_results", "Results that were imported.", {"": count})
    return Figures({"imported_results": count}, [gauge])


IMPORTS = Feature(
    "imports",
    History(
        partitions=lambda _: [history.PARTITION],
        entries=Archivable(
            history.decode,
            # Not the time of the import, so that old results leave Redis as they come in.
            time_of=lambda one: one.finished_at,
            plain_rows=_rows,
            tables={"imported_results": ("id",)},
        ),
        # So that a backup has every result that its record names.
        read_after_games=True,
    ),
    Keys(source=[identities.PLAYERS, identities.SECRET], temporary=[history.REACHED]),
    figures=_figures,
    audit=check_imports,
    audits={history.LOG.name: "imported result"},
    export={"imported_results": _results},
)
