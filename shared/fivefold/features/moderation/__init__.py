"""Operators: who they are, what they can put right, and the record of it."""
