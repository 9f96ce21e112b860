"""An ended game's view, from its boxes and its ending. Its throws and holds are not decoded."""

from collections.abc import Sequence

import msgspec

from fivefold.api import views
from fivefold.features.games.events import DiceHeld, DiceRolled, Ending
from fivefold.features.games.history import decode_event
from fivefold.features.games.publish import view
from fivefold.features.games.state import fold

# A stored event is a short msgpack array, so its second byte is its tag.
_DICE_TAGS = {kind.__struct_config__.tag for kind in (DiceRolled, DiceHeld)}


def summary(game_id: str, stored: Sequence[bytes]) -> views.Game | None:
    """Takes all of a game's stored events. Returns None if it needs a whole fold."""
    try:
        if not isinstance(decode_event(stored[-1]), Ending):
            return None
        game = fold(game_id, [decode_event(one) for one in stored if one[1] not in _DICE_TAGS])
    except (IndexError, msgspec.DecodeError, UnicodeDecodeError):
        return None
    # Whether a duel is rated depends on who threw, and only a filled box shows that here.
    if game.rated and not all(seat.card for seat in game.seats):
        return None
    shown = view(game)
    shown.version, shown.rated = len(stored), game.rated
    return shown
