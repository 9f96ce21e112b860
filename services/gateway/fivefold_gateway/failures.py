"""What a client is told when something goes wrong."""

import structlog

from fivefold.api.problems import Refusal
from fivefold.store.errors import StoreDown, public_reason

log = structlog.get_logger()


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, StoreDown):
        code = "outcome_unknown" if error.maybe_applied else "unavailable"
        return Refusal(code, public_reason(error))
    log.error("request failed", exc_info=error)
    return Refusal("internal", "Something went wrong on our side. Tell the operator.")
