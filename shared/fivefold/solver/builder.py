"""The process that builds one table for `Tables`: `python -m ... FOLDER RULES`."""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from fivefold.rules import RULES
from fivefold.solver.table_file import TableError, load_or_build

# Low enough to yield to commands, and high enough to finish on a busy machine.
_NICENESS = 10
_SESSION_NICENESS = 5


def main(folder: str, rules: str) -> None:
    _give_way()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        load_or_build(Path(folder), RULES[rules])
    except TableError as error:
        sys.exit(str(error))


def _give_way() -> None:
    """Linux may share the CPU out by session, and niceness then counts only within one.

    Left in its parent's session, a build would use up that service's share.
    """
    os.nice(_NICENESS)
    with suppress(OSError):
        os.setsid()
        Path("/proc/self/autogroup").write_text(str(_SESSION_NICENESS))


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it dies."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
