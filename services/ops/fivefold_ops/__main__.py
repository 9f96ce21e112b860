from fivefold_ops.cli import main

main()
