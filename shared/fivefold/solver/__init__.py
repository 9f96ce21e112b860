"""Exact solo play for every rule set. See docs/solver.md."""
