"""Reports: a player tells the moderators of another. Read `events`, `state`, then `decide`."""
