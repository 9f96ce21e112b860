"""Who players are: names, passwords, sessions, and leaving."""
