"""The players whose luck or accuracy an operator should look into."""

from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from fivefold import ids
from fivefold.features.players import accounts
from fivefold.store.opening import Store

if TYPE_CHECKING:
    from fivefold.solver.fair_play import FairPlay


async def fair_play_leads(
    store: Store, weighed: "FairPlay | None", asked_for: str
) -> dict[str, Any]:
    """Lists the players whose figures are beyond belief, or only the one who was asked for."""
    everyone = [one for one in (weighed.figures() if weighed else []) if not ids.is_bot(one.player)]
    shown = [one for one in everyone if (one.player == asked_for if asked_for else one.reasons)]
    known = await accounts.players(store, (one.player for one in shown), unmasked=True)
    players = [asdict(one) | {"name": known[one.player].name} for one in shown]
    return {"weighed": 1 if asked_for and shown else len(everyone), "players": players}
