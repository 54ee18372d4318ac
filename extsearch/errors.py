"""What can go wrong outside a store. Every message names its cause and is fit to show a user."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A board, a move, an option or a puzzle definition is wrong."""


class IllegalMove(InputError):
    """A move that the rules do not allow, and why."""


class ResourceError(RuntimeError):
    """The job does not fit the memory or the limits of the engine."""


@contextmanager
def missing_extra(extra: str, what: str) -> Iterator[None]:
    """Around the import of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{what} need {error.name}: in extsearch's source folder, run pip install '.[{extra}]'"
        ) from None
