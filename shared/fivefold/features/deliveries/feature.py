"""Deliveries: webhooks and mail. The delivery service runs their couriers."""

from fivefold.features.declaration import Feature, Figures, Gauge, Keys
from fivefold.features.deliveries import health, outbox, webhooks
from fivefold.features.moderation.keys import WEBHOOKS
from fivefold.store import leases
from fivefold.store.opening import Store

_GAUGES = {
    "waiting": "Messages still to be sent.",
    "failed": "Messages that have had all their tries.",
    "failing_seconds": "For how long every try has failed.",
    "paused": "1 while deliveries wait since a restore.",
    "disabled": "1 if the webhook has answered 410.",
}
_EVERY = outbox.keys_of("*")


async def _figures(store: Store) -> Figures:
    receivers = await webhooks.receivers(store)
    workers = await leases.workers(store, outbox.SERVICE)
    gauges = [
        Gauge(
            f"fivefold_deliveries_{field}",
            text,
            {one.id: getattr(one, field) for one in receivers},
            label="receiver",
        )
        for field, text in _GAUGES.items()
    ]
    warnings = await health.warnings(store, receivers, workers)
    return Figures({"receivers": receivers}, gauges, warnings)


DELIVERIES = Feature(
    "deliveries",
    keys=Keys(
        saved_apart=[WEBHOOKS, _EVERY.queue, _EVERY.later, _EVERY.failed, _EVERY.checkpoints],
        temporary=[outbox.PAUSED, _EVERY.recent, _EVERY.state],
    ),
    figures=_figures,
)
