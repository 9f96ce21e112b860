"""Loads the plugins that declare named boards."""

import hashlib
import importlib
import inspect
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from fivefold.engine.projections import Projection
from fivefold.features.boards import named, shipped
from fivefold.features.boards.named import Listing
from fivefold.plugins import Board
from fivefold.runtime.text import described, encodable


class BadPlugin(Exception):
    pass


class Loaded(NamedTuple):
    board: Board
    version: str
    """It changes with the board's terms, and with the text of its plugin."""

    @property
    def projection(self) -> Projection:
        return named.projection_of(self.board.name, self.board)

    @property
    def listing(self) -> Listing:
        board, title = self.board, self.board.title or self.board.name
        titles = {"en": title} if isinstance(title, str) else dict(title)
        titles = {encodable(language): encodable(text) for language, text in titles.items()}
        return Listing(
            board.name,
            titles,
            board.combine,
            list(board.periods),
            self.version,
            at_least=board.at_least,
        )


def load(modules: Iterable[str] = ()) -> dict[str, Loaded]:
    """Returns the plugins' boards and the shipped ones, by name. Raises `BadPlugin`."""
    found: dict[str, Loaded] = {}
    for name in dict.fromkeys([shipped.__name__, *modules]):
        try:
            module = importlib.import_module(name)
        except (Exception, SystemExit) as error:
            advice = " Put its folder in PYTHONPATH." if isinstance(error, ImportError) else ""
            reason = described(error).removesuffix(".")
            raise BadPlugin(f"Cannot load the plugin {name}. {reason}.{advice}") from None
        boards = getattr(module, "BOARDS", None)
        if not isinstance(boards, list | tuple) or not all(isinstance(b, Board) for b in boards):
            raise BadPlugin(f"The plugin {name} needs a list BOARDS of fivefold.plugins.Board.")
        for board in boards:
            if board.name.replace("_", "-") in (one.replace("_", "-") for one in found):
                raise BadPlugin(f"The plugin {name} has a board {board.name}, and so has another.")
            found[board.name] = Loaded(board, _version_of(board, module))
    return found


def _version_of(board: Board, module: object) -> str:
    parts = [board.combine, *board.periods, str(board.title), board.version, str(board.at_least)]
    for holder in (module, inspect.getmodule(board.score)):
        with suppress(TypeError, OSError):
            parts.append(inspect.getsource(holder))  # type: ignore[arg-type]
    return hashlib.sha256(encodable("\0".join(parts)).encode()).hexdigest()[:12]
