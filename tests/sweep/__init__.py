"""Fails every call to Redis or SQL in turn, on a site in this process."""
