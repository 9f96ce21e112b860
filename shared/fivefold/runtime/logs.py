"""structlog's set-up: readable on a terminal, JSON otherwise."""

import json
import logging
import sys
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("auto", "console", "json")

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=repr).encode


def _as_json(_logger: Any, _method: str, line: EventDict) -> str:
    # A lone surrogate becomes "?", since strict readers of JSON refuse even its escape.
    return _to_json(line).encode(errors="replace").decode()


def configure(service: str, level: str = "info", form: str = "auto") -> None:
    def name_service(_logger: Any, _method: str, line: EventDict) -> EventDict:
        line["service"] = service
        return line

    steps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        name_service,
    ]
    rendering: list[Processor] = [
        structlog.processors.format_exc_info,
        _as_json,
    ]
    if form == "console" or (form == "auto" and sys.stderr.isatty()):
        # Rich tracebacks would print local variables, and with them seeds and tokens.
        plain = structlog.dev.plain_traceback
        console = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=plain, repr_native_str=True
        )
        rendering = [console]
    structlog.configure(
        processors=[*steps, *rendering],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )

    libraries = logging.StreamHandler(sys.stderr)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=steps,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)
    logging.captureWarnings(True)


def debugging() -> bool:
    """Lets a hot path skip building a line that nobody would see."""
    return bool(structlog.get_logger().is_enabled_for(logging.DEBUG))


class LogOnce:
    """A warning from a loop that keeps trying. It is logged again only when its reason changes."""

    def __init__(self, event: str, **fields: object) -> None:
        self._event, self._fields = event, fields
        self._reason: str | None = None

    def warn(self, error: Exception, expected: type | tuple[type, ...] = Exception) -> None:
        """An error that is not `expected` comes with its traceback."""
        if str(error) != self._reason:
            self._reason = str(error)
            trace = None if isinstance(error, expected) else error
            logger = structlog.get_logger()
            logger.warning(self._event, **self._fields, reason=self._reason, exc_info=trace)

    def reset(self) -> None:
        self._reason = None
