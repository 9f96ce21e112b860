"""`fivefold mirror`: plain SQL tables that follow a site's feed of changes."""
