"""Games. Read `events`, `state`, then `decide`: those have no I/O, clock or randomness."""
