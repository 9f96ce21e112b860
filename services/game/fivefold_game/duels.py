"""The reaction that starts the duel of each invitation that is taken."""

import structlog

from fivefold.api.problems import Refusal
from fivefold.eventstore.reaction import Reaction
from fivefold.eventstore.sender import Sender, may_pass
from fivefold.invitations import history
from fivefold.invitations.history import LogEntry
from fivefold.invitations.use_cases import start_duel
from fivefold.store.opening import Store

log = structlog.get_logger()


def duels(store: Store, sender: Sender) -> Reaction[LogEntry]:
    async def react(entry: LogEntry) -> None:
        try:
            if entry.state.taken:
                await start_duel(sender, entry.state)
        except Refusal as refusal:
            if may_pass(refusal):
                raise
            # It would be refused for ever, and hold up every later duel.
            log.error("cannot start a duel", invitation=entry.invitation[:8], reason=str(refusal))

    return Reaction(store, history.DUELS, history.HOME, history.decode_log_entry, react)
