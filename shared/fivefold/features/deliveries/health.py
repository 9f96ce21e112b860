"""What `fivefold status` and the console say about deliveries."""

from collections.abc import Iterator

from fivefold.api.deliveries import Receiver
from fivefold.features.deliveries import pause
from fivefold.store.opening import Store

_PATIENCE_SECONDS = 15
"""A message has had its second try by then, so one stray failure gives no warning."""


async def warnings(store: Store, receivers: list[Receiver], workers: list[str]) -> list[str]:
    found = [pause.NOTICE] if await pause.is_on(store) else []
    if not workers and any(one.url or one.waiting for one in receivers):
        found.append("no webhook is sent and no mail is tried again: run `fivefold delivery`")
    return found + [warning for one in receivers for warning in _warnings_about(one)]


def _warnings_about(one: Receiver) -> Iterator[str]:
    if one.disabled:
        yield (
            f"{one.id} answered 410 Gone and is disabled: run `fivefold webhook remove {one.id}`,"
            f" or `fivefold webhook retry {one.id}` to enable it"
        )
    elif one.held_seconds > _PATIENCE_SECONDS:
        yield (
            f"{one.id} has asked for no messages for another {one.held_seconds:,} seconds:"
            f" `fivefold webhook retry {one.id}` sends them now"
        )
    elif one.failure and one.failing_seconds >= _PATIENCE_SECONDS:
        yield (
            f"every try to reach {one.id} has failed for {one.failing_seconds:,} seconds:"
            f" {one.failure.removesuffix('.')}. Once it is mended,"
            f" `fivefold webhook retry {one.id}` sends what waits"
        )
    if one.failed:
        yield f"messages to {one.id} have failed: see `fivefold webhook list`"
