"""Rule sets: those that a site has added, and which of all are retired."""
