"""The game service: commands in, events out. It is the only writer of events."""
