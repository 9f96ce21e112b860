"""An asyncio client for Fivefold. docs/clients/python-client.md is its manual."""

from fivefold.api.views import NamedBoard, NamedBoardInfo
from fivefold.api.events import FinishedGame
from fivefold.api.coach import Analysis, Bot, Hint, Move
from fivefold.api.events import (
    BoxScored,
    ChallengeAccepted,
    ChallengeDeclined,
    ChallengeSent,
    DiceHeld,
    DiceReseeded,
    DiceRolled,
    Event,
    GameFinished,
    GameStarted,
    PlayerForfeited,
)
from fivefold.api.operators import ClosedMonth
from fivefold.api.problems import Refusal
from fivefold.api.views import (
    Board,
    Game,
    Invitation,
    Me,
    MeChange,
    MeGame,
    MeInbox,
    MeSnapshot,
    Player,
    Pool,
    Profile,
    Rating,
    RatingBoard,
    RatingChange,
    Row,
    Search,
    Seat,
    Turn,
)
from fivefold.client._client import Client
from fivefold.client._witness import UnfairGame, UnprovenThrow
from fivefold.games.check import Finding

__all__ = [
    "NamedBoard",
    "NamedBoardInfo",
    "FinishedGame",
    "Analysis",
    "Board",
    "Bot",
    "BoxScored",
    "ChallengeAccepted",
    "ChallengeDeclined",
    "ChallengeSent",
    "Client",
    "ClosedMonth",
    "DiceHeld",
    "DiceReseeded",
    "DiceRolled",
    "Event",
    "Finding",
    "Game",
    "GameFinished",
    "GameStarted",
    "Hint",
    "Invitation",
    "Me",
    "MeChange",
    "MeGame",
    "MeInbox",
    "MeSnapshot",
    "Move",
    "Player",
    "PlayerForfeited",
    "Pool",
    "Profile",
    "Rating",
    "RatingBoard",
    "RatingChange",
    "Refusal",
    "Row",
    "Search",
    "Seat",
    "Turn",
    "UnfairGame",
    "UnprovenThrow",
]
