"""The count of tries. It is served also while there is no receiver, and so no courier."""

from fivefold.runtime import metrics

TRIES = metrics.counter(
    "fivefold_delivery_tries", "Tries of a webhook or a mail.", "outcome", ("delivered", "failed")
)
