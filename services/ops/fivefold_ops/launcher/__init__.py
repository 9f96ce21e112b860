"""Starts services, one or all, and keeps them running."""
