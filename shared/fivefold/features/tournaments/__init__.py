"""Tournaments: Swiss, knockout and round robin, each an aggregate with its own events."""
