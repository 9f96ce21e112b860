"""Each command's options and output. Heavy imports wait until a command runs."""

import gc

# Imports make many objects and no garbage. Looking for some would slow each start.
gc.set_threshold(100_000)

from fivefold_ops.cli.root import fivefold, main  # noqa: E402

__all__ = ["fivefold", "main"]
