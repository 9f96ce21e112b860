"""Finished games as a file of public events: writing one, and checking it."""
