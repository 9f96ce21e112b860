"""Lets a process that does slow work yield the CPU to commands."""

import os
from contextlib import suppress
from pathlib import Path

# Low enough to yield to commands, and high enough to finish on a busy machine.
_NICENESS = 10
_SESSION_NICENESS = 5


def lower() -> None:
    """Linux may share the CPU out by session, and niceness then counts only within one.

    Left in its parent's session, a process would use up that service's share.
    """
    os.nice(_NICENESS)
    with suppress(OSError):
        os.setsid()
        Path("/proc/self/autogroup").write_text(str(_SESSION_NICENESS))
