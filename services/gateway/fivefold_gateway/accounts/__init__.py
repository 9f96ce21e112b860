"""Who players are: names, passwords, and sessions."""
