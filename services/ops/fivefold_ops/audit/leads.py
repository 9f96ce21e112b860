"""The players whose luck, accuracy or wins an operator should look into."""

from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from fivefold import ids
from fivefold.features.players import accounts
from fivefold.store.opening import Store
from fivefold_ops.audit.traded_wins import TradedWins

if TYPE_CHECKING:
    from fivefold.solver.fair_play import FairPlay


async def fair_play_leads(
    store: Store, weighed: "FairPlay | None", traded: TradedWins, asked_for: str
) -> dict[str, Any]:
    """Lists the players whose figures are beyond belief, or only the one who was asked for."""
    everyone: list[dict[str, Any]] = []
    for one in weighed.figures() if weighed else []:
        reasons, wins = traded.weigh(one.player)
        if (one.cards or wins.wins) and not ids.is_bot(one.player):
            everyone.append(asdict(one) | asdict(wins) | {"reasons": one.reasons + reasons})
    shown = [
        one for one in everyone if (one["player"] == asked_for if asked_for else one["reasons"])
    ]
    known = await accounts.players(store, (one["player"] for one in shown), unmasked=True)
    players = [one | {"name": known[one["player"]].name} for one in shown]
    return {"weighed": 1 if asked_for and shown else len(everyone), "players": players}
