"""How one try to deliver a message has ended."""

from typing import Literal, NamedTuple


class Outcome(NamedTuple):
    kind: Literal["delivered", "dropped", "failed", "refused", "deferred", "bounced", "gone"]
    """A message that `failed` is tried again, and one that is `refused` is not.

    `deferred` and `bounced` are the same two where only one player's address is at fault. Anybody
    can mistype an address, so they show only among the recent tries.

    One that is `dropped` had lost its point, and was not sent. `gone` disables the receiver.
    """
    failure: str = ""
    hold_ms: int = 0
    """How long the receiver wants no message at all."""


DELIVERED = Outcome("delivered")
DROPPED = Outcome("dropped")
