"""Players: which names they may take, and how they are found."""
