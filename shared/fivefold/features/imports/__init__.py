"""Players and results that an owner has brought from an older site."""
