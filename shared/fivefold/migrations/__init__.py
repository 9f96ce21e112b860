"""Brings stored data of an older format up to date. No other package knows an older format."""
