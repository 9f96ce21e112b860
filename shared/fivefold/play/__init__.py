"""The game itself, with no I/O, clock or randomness. Read `events`, `state`, then `decide`."""
