"""`fivefold import`: checks a whole file, and then writes what is new in it."""
