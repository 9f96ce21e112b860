"""Moderation: the operators, their record, and what follows from it."""

from collections.abc import AsyncIterator, Sequence

from msgspec.structs import asdict

from fivefold.engine import streams
from fivefold.features.declaration import Feature, Figures, Gauge, Keys
from fivefold.features.moderation import keys, record
from fivefold.features.moderation.actions import Action
from fivefold.features.moderation.archived import marking_archive
from fivefold.features.moderation.audit import check_record
from fivefold.features.moderation.clean_up import cleaning_up
from fivefold.features.moderation.idle_guests import removing_idle_guests
from fivefold.features.moderation.months import closing_months
from fivefold.store.opening import Store

_UNTOLD = {"reason": None}


def _concerned(action: Action) -> Sequence[str]:
    if not (one := action.correction):
        return [action.target]
    is_whole = one.before.voided != one.after.voided or not one.named
    return one.players if is_whole else one.named


async def _actions(store: Store, player: str) -> AsyncIterator[object]:
    async for number, action in record.mentioning(store, player):
        if player in _concerned(action):
            # Other reasons are written for operators, and may tell of other people.
            shown = asdict(record.view(number, action)) | ({} if action.type == "ban" else _UNTOLD)
            yield {name: shown[name] for name in ("at", "type", "target", "reason", "until")}


async def _figures(store: Store) -> Figures:
    count = await streams.end(store, record.LOG.stream, confirmed=False)
    gauge = Gauge("fivefold_actions", "Entries in the operators' record.", {"": count})
    return Figures({"actions": count}, [gauge])


MODERATION = Feature(
    "moderation",
    keys=Keys(
        source=[keys.SKIPPED],
        saved_apart=[record.LOG.stream, keys.OPERATORS, keys.UNRATING],
        derived=[keys.STANDINGS, keys.CLOSED_MONTHS, keys.TOURNAMENT_NAMES],
        temporary=[keys.LEADS],
    ),
    game_jobs=lambda store, _feed, sender: [
        cleaning_up(store, sender),
        removing_idle_guests(store),
    ],
    ranking_jobs=lambda store: [closing_months(store), *marking_archive(store)],
    figures=_figures,
    audit=check_record,
    audits={"actions": "recorded action"},
    export={"actions": _actions},
)
