"""What an imported result adds to its player's statistics."""

from fivefold.features.changes import Changes
from fivefold.features.imports.history import Imported


def project(_number: int, result: Imported, changes: Changes) -> None:
    stats = changes.key("stats", result.player)
    for field, amount in (("games", 1), ("imported", 1), ("sum", result.total)):
        changes.count(stats, f"{result.rules}:{field}", amount)
    changes.raise_to(stats, f"{result.rules}:best", result.total)
