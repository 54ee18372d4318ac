"""Loading a user's or a shipped puzzle for a command."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from extsearch.cli.hash_seed import fix_hash_seed
from extsearch.domain.built_in import Positions
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.custom.names import is_shipped
from extsearch.puzzles.files import Files, positions_in

if TYPE_CHECKING:
    from extsearch.puzzles.custom.family import Family
    from extsearch.puzzles.custom.puzzle import OwnPuzzle


def load_definition(name: str | Path, store: Path | None = None) -> "OwnPuzzle | Family":
    """This may start the command again, so call it before anything is read or printed."""
    if not is_shipped(name):
        fix_hash_seed(store)
    from extsearch.puzzles.custom.loading import load_puzzle

    return load_puzzle(name)


def own_positions(definition: "OwnPuzzle | Family", files: Files) -> Positions:
    """Those in the files or on standard input, or else the one that the definition has."""
    if isinstance(definition, Puzzle):
        if files:
            raise InputError(f"to read positions from {files[0]}, define read_position(text)")
        return iter([definition])
    if files or not hasattr(definition.rules, "start"):
        return positions_in(files, definition.positions)
    if sys.stdin is None or sys.stdin.isatty():
        return iter([definition.own_start()])

    def read_or_start(lines: Iterable[str]) -> Positions:
        positions = definition.positions(lines)
        yield next(positions, None) or definition.own_start()
        yield from positions

    return positions_in(files, read_or_start)
