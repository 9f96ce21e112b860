import sys
from typing import NoReturn


def main() -> NoReturn:
    # Imports take long enough for a Ctrl-C, and come before the code that handles one.
    try:
        from fivefold_ops import cli
    except KeyboardInterrupt:
        print("Error: Interrupted.", file=sys.stderr)
        sys.exit(2)
    cli.main()


if __name__ == "__main__":
    main()
