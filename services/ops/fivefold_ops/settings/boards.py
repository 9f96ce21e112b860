"""The named boards that a command's options give."""

from typing import TYPE_CHECKING

from fivefold_ops.errors import CannotRun
from fivefold_ops.settings.store_options import Options

if TYPE_CHECKING:
    from fivefold_ranking.plugins import Loaded


def boards_of(given: Options) -> dict[str, "Loaded"]:
    from fivefold_ranking import plugins

    try:
        return plugins.load(given["plugins"] or ())
    except plugins.BadPlugin as error:
        raise CannotRun(str(error)) from None
