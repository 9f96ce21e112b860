"""Each command's options and output. Heavy imports wait until a command runs."""
