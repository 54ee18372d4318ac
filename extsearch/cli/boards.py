"""Positions from the files that a command names, or from standard input."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.notation.text import LONGEST_LINE, read_lines
from extsearch.puzzles.tiles.rules import GOALS

STDIN = "-"

Files: TypeAlias = Sequence[str | Path]
Positions: TypeAlias = Iterator[Puzzle[Any] | InputError]


def read_gaps(files: Files, rules: str) -> Positions:
    return from_files(files, lambda lines: gaps_in(lines, rules))


def read_tiles(files: Files, goal: str, size: tuple[int, int] | None) -> Positions:
    """A goal that is wrong in itself is refused at once, before any position is read."""
    goal = goal_text(goal, size)
    return from_files(files, lambda lines: tiles_in(lines, goal, size))


def gaps_in(lines: Iterable[str], rules: str) -> Positions:
    from extsearch.puzzles.gaps.notation import read_boards
    from extsearch.puzzles.gaps.puzzle import Gaps

    for item in read_boards(lines):
        yield item if isinstance(item, InputError) else Gaps(item, rules)


def tiles_in(lines: Iterable[str], goal: str, size: tuple[int, int] | None) -> Positions:
    from extsearch.puzzles.tiles.notation import read_boards
    from extsearch.puzzles.tiles.puzzle import Tiles

    for item in read_boards(lines, size):
        try:
            yield item if isinstance(item, InputError) else Tiles(item[0], goal, item[1])
        except InputError as misfit:  # the goal has another size
            yield misfit


def goal_text(goal: str, size: tuple[int, int] | None) -> str:
    """A goal's name as it is, and a board, typed or in a file, in native notation."""
    from extsearch.puzzles.tiles.notation import read_board, write_board

    if goal.lower() in GOALS:
        return goal.lower()
    try:
        text = "\n".join(lines_of(goal)) if os.path.exists(goal) else goal  # noqa: PTH110
        tiles, (width, _) = read_board(text, size)
    except InputError as error:
        choices = f"{', '.join(GOALS)}, a board, or a file that holds one"
        raise InputError(f"--goal takes {choices}: {error}") from None
    return write_board(tiles, width)


def lines_of(file: str | Path, longest: int = LONGEST_LINE) -> Iterator[str]:
    """The lines of a file, or of standard input for "-"."""
    if file == STDIN and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        # Not sys.stdin's buffer: a thread that waits in it would hold its lock at exit.
        source = sys.stdin.fileno() if file == STDIN else file
        with open(source, "rb", closefd=file != STDIN) as stream:
            yield from read_lines(stream, longest)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


def located(error: InputError, file: str | Path) -> InputError:
    return error if file == STDIN else InputError(f"{file}: {error}")


def from_files(files: Files, read: Callable[[Iterable[str]], Positions]) -> Positions:
    for file in [STDIN if str(file) == STDIN else file for file in files] or [STDIN]:
        item = None
        for item in read(lines_of(file)):
            yield located(item, file) if isinstance(item, InputError) else item
        if item is None:
            yield located(InputError("no position found in the input"), file)
