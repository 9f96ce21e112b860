import gc

# Imports make many objects and no garbage. Looking for some would slow each service's start.
gc.set_threshold(100_000)

from fivefold_ops.cli import main  # noqa: E402

main()
