"""The reactions that start duels: of each invitation that is taken, and of each pair in a pool."""

from collections.abc import Awaitable

import structlog

from fivefold.api.problems import Refusal
from fivefold.engine.reaction import Reaction
from fivefold.engine.sender import Sender, is_retryable
from fivefold.features.invitations import history as invitations
from fivefold.features.invitations import use_cases as invitation_cases
from fivefold.features.pools import events as pool_events
from fivefold.features.pools import history as pools
from fivefold.features.pools import use_cases as pool_cases
from fivefold.store.opening import Store

log = structlog.get_logger()


def duels(store: Store, sender: Sender) -> Reaction[invitations.LogEntry]:
    async def react(entry: invitations.LogEntry) -> None:
        if taken := entry.state.taken:
            await started(taken.game, invitation_cases.start_duel(sender, entry.state))

    return Reaction(
        store, invitations.DUELS, invitations.PARTITION, invitations.decode_log_entry, react
    )


def matches(store: Store, sender: Sender) -> Reaction[pool_events.Event]:
    async def react(event: pool_events.Event) -> None:
        if isinstance(event, pool_events.Paired):
            await started(event.game, pool_cases.start_duel(sender, event))

    return Reaction(store, pools.MATCHES, pools.PARTITION, pools.decode_event, react)


async def started(game: str, starting: Awaitable[object]) -> None:
    try:
        await starting
    except Refusal as refusal:
        if is_retryable(refusal):
            raise
        # It would be refused for ever, and hold up every later duel.
        log.error("cannot start a duel", game=game, reason=str(refusal))
