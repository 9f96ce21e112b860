"""The event-sourcing engine. It knows no game, and imports no feature."""
