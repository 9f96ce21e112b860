"""Fivefold: a server for General and Yahtzee.

The public Python surface is `fivefold.client` and `fivefold.rules`. All else may change.
"""

__version__ = "1.0.0"
