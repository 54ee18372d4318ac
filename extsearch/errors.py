"""What can go wrong outside a store. Every message names its cause and is fit to show a user."""


class InputError(ValueError):
    """A board, a move, an option or a puzzle definition is wrong."""


class IllegalMove(InputError):
    """A move that the rules do not allow, and why."""


class ResourceError(RuntimeError):
    """The job does not fit the memory or the limits of the engine."""
