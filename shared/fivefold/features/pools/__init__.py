"""Pools: players who search for an opponent, by rule set and pace."""
