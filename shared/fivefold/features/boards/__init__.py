"""Boards: each player's best card, by rule set and period."""
