"""Where the `fivefold` command begins."""

import gc
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Ctrl-C waits for the imports, where it would print a traceback or be lost in a finalizer.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    # Imports make many objects and little garbage, so collecting would only slow the start.
    gc.disable()
    from fivefold_ops import cli

    gc.freeze()
    gc.enable()
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    except KeyboardInterrupt:
        print("Error: Interrupted.", file=sys.stderr)
        sys.exit(2)
    cli.main()
