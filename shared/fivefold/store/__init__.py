"""All that Fivefold keeps in Redis. docs/stored-format.md describes it."""
