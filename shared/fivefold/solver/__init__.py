"""Exact solo play for every rule set. See docs/clients/solver.md."""
