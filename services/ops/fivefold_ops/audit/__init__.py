"""Checks a store's whole history against itself, beside live traffic."""
