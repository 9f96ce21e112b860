"""Each command's options and output. Heavy imports wait until a command runs."""

from fivefold_ops.cli.root import fivefold, main

__all__ = ["fivefold", "main"]
