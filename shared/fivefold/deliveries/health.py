"""What `fivefold status` and the console say about deliveries."""

from fivefold.api.deliveries import Receiver
from fivefold.store.opening import Store


async def warnings(store: Store, receivers: list[Receiver], workers: list[str]) -> list[str]:
    found = []
    if not workers and any(one.url or one.waiting for one in receivers):
        found.append("no webhook is sent and no mail is tried again: run `fivefold delivery`")
    for receiver in receivers:
        if receiver.failed:
            found.append(f"messages to {receiver.id} have failed: see `fivefold webhook list`")
    return found
