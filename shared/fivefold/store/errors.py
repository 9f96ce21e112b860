"""Why the store could not do something."""


class StoreError(Exception):
    """A failure whose text says what to do. Only a `StoreDown` is worth trying again."""


class StoreDown(StoreError):
    """The store cannot be reached or takes no writes just now."""

    public = "The store cannot be reached."
    """What a client is told, unless the reason is `explained`."""

    def __init__(
        self, reason: str, *, maybe_applied: bool = False, explained: bool = False
    ) -> None:
        super().__init__(reason)
        self.maybe_applied = maybe_applied
        self.explained = explained
        """The reason is the store's own, and fit for clients to read."""

    def harmless(self) -> "StoreDown":
        """The same trouble, met by a call that changes nothing that matters."""
        return StoreDown(str(self), explained=self.explained)


class Damaged(StoreError):
    """Something stored cannot be read."""


def public_reason(error: StoreError) -> str:
    """What a client may know of a store's trouble: never its address."""
    down = error if isinstance(error, StoreDown) else StoreDown("")
    return (
        f"{down} Send it again later."
        if down.explained
        else f"{down.public} Send it again in a moment."
    )
