"""Options, how their values are read, and the store that they name."""
