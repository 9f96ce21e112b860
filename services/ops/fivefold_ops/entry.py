"""Where the `fivefold` command begins."""

import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Ctrl-C waits for the imports, where it would print a traceback or be lost in a finalizer.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    from fivefold_ops import cli

    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    except KeyboardInterrupt:
        print("Error: Interrupted.", file=sys.stderr)
        sys.exit(2)
    cli.main()
