"""The ranking service: events in, standings out. It is the only writer of projections."""
