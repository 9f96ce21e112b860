"""Gives each site in this process a log of its own."""

import json
from contextvars import ContextVar

import structlog

from fivefold.runtime.logs import LEVELS

_WRITER = ContextVar("writer", default=None)


class Log:
    def __init__(self, level):
        self._levels, self._lines = LEVELS[LEVELS.index(level) :], []

    def take_over(self, service):
        """Keeps what this task logs, and the tasks that it starts."""
        _WRITER.set((self, service))

    def keep(self, line):
        """False for a line below the log's level."""
        if is_kept := line["level"] in self._levels:
            self._lines.append(json.dumps(line, ensure_ascii=False, default=repr) + "\n")
        return is_kept

    def lines(self):
        return [json.loads(line) for line in self._lines]

    def text(self):
        return "".join(self._lines)


def _to_its_site(_logger, _method, line):
    if writer := _WRITER.get():
        log, line["service"] = writer
        # Warnings and errors are printed too, for the report of a test that fails.
        if not log.keep(line) or line["level"] in ("debug", "info"):
            raise structlog.DropEvent
    return line


structlog.configure(
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.format_exc_info,
        _to_its_site,
        structlog.dev.ConsoleRenderer(colors=False),
    ]
)
