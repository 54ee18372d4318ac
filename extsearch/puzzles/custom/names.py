"""What the command line knows of definitions before it loads one."""

import os

SHIPPED = ("freecell", "sokoban", "rush-hour", "peg", "pancake", "hanoi")
HASH_SEED = "6640"  # under which it loads a user's file; Dask gives its workers the same


def is_shipped(name: str | os.PathLike[str]) -> bool:
    """A file of that name comes first."""
    return os.fspath(name) in SHIPPED and not os.path.isfile(name)  # noqa: PTH113
