"""Mends a store after damage or a leak."""
