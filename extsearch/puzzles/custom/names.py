"""The names of the shipped puzzles. Importing this loads none of them."""

import os

SHIPPED = ("freecell", "sokoban", "rush-hour", "peg", "pancake", "hanoi")


def is_shipped(name: str | os.PathLike[str]) -> bool:
    """A file of that name comes first."""
    return os.fspath(name) in SHIPPED and not os.path.isfile(name)  # noqa: PTH113
