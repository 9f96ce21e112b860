"""Replays an invitation, and holds it against its duel."""

from collections.abc import AsyncIterator

from msgspec.structs import asdict

from fivefold.api.problems import Refusal
from fivefold.engine import reaction
from fivefold.features.games.duels import has_duel
from fivefold.features.invitations import commands, events, history
from fivefold.features.invitations.decide import decide
from fivefold.features.invitations.history import PARTITION
from fivefold.features.invitations.state import fold
from fivefold.store.opening import Store


async def check(
    store: Store, name: str, logged: list[events.Event], number: int
) -> AsyncIterator[tuple[str, str]]:
    made, *endings = logged
    if not isinstance(made, events.InvitationMade):
        yield "its making first", str(made)
        return
    for ending in endings:
        if not _follows(name, made, ending):
            yield "an ending that the rules allow", str(ending)
        if isinstance(ending, events.InvitationTaken):
            is_due = number <= await reaction.checkpoint_of(store, PARTITION, history.DUELS)
            players = (made.maker, ending.taker)
            state, terms = fold(name, [made]), asdict(made.terms)
            terms.update(private=state.private, friendly=state.friendly)
            if is_due and not await has_duel(store, ending.game, players, **terms):
                yield f"the duel {ending.game} on its terms", "none"


def _follows(invitation: str, made: events.InvitationMade, ending: events.Event) -> bool:
    command: commands.Command = commands.Withdraw()
    player = made.maker
    if isinstance(ending, events.InvitationTaken):
        command, player = commands.Take(ending.game), ending.taker
    elif isinstance(ending, events.InvitationExpired):
        command = commands.Expire()
    try:
        due = decide(fold(invitation, [made]), command, player, ending.at, ending.idempotency_hash)
    except Refusal:
        return False
    return due == [ending]
