"""The way to Redis, and what holds for a whole store. It knows no feature."""
