"""What can go wrong with a store. Every message names its cause and is fit to show a user."""


class StoreError(RuntimeError):
    """A store cannot be opened, read or written."""


class Damaged(StoreError):
    """A store's bytes are not the ones that were written."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the store is damaged: {cause}")


class DiskFull(StoreError):
    """A checkpoint does not fit. The one before it is whole."""
