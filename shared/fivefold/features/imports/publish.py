"""An imported result where the API answers with a game."""

from msgspec.structs import replace

from fivefold import times
from fivefold.api import views
from fivefold.features.games.state import empty_seat
from fivefold.features.imports.history import Imported


def view(result: Imported) -> views.Game:
    """Shows it as a finished solo game with no events, no dice and an empty card."""
    return views.Game(
        id=result.id,
        rules=result.rules,
        practice=False,
        status="finished",
        version=0,
        created_at=times.to_text(result.finished_at),
        turn_seconds=None,
        commitment="",
        seed=None,
        turn=None,
        seats=[replace(empty_seat(result.player), total=result.total)],
        rated=False,
        imported=True,
    )
