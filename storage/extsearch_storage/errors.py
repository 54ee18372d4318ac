"""What can go wrong with a store. Every message names its cause and is fit to show a user."""


class StoreError(RuntimeError):
    """A store cannot be opened, read or written."""


class Damaged(StoreError):
    """A store's bytes are not the ones that were written."""

    def __str__(self) -> str:
        return f"the store is damaged: {self.args[0]}"


class DiskFull(StoreError):
    """A checkpoint does not fit. The one before it is whole."""
