from fivefold_ops.entry import main

main()
