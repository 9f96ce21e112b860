"""The process that builds one table for `ValueTables`: `python -m ... FOLDER PACKED_IN_HEX`."""

import os
import signal
import sys
import threading
from pathlib import Path

from fivefold.rules import unpack
from fivefold.runtime import priority
from fivefold.solver.table_file import TableError, load_or_build


def main(folder: str, packed: str) -> None:
    priority.lower()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        load_or_build(Path(folder), unpack(bytes.fromhex(packed)))
    except TableError as error:
        sys.exit(str(error))


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it dies."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
