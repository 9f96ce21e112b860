"""How a command says that it could not run."""


class CannotRun(Exception):
    """Its text names the cause and what to do. The command exits with 2."""
