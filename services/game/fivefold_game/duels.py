"""The reaction that starts the duel of each invitation that is taken."""

from fivefold.eventstore.reaction import Reaction
from fivefold.eventstore.sender import Sender
from fivefold.invitations import history
from fivefold.invitations.history import LogEntry
from fivefold.invitations.use_cases import start_duel
from fivefold.store.opening import Store


def duels(store: Store, sender: Sender) -> Reaction[LogEntry]:
    async def react(entry: LogEntry) -> None:
        if entry.state.taken:
            await start_duel(sender, entry.state)

    return Reaction(store, history.DUELS, history.HOME, history.decode_log_entry, react)
