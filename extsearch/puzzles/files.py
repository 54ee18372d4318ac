"""The lines and positions in named files, or on standard input."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from extsearch.domain.built_in import Positions, Reader
from extsearch.errors import InputError
from extsearch.puzzles.notation.text import LONGEST_LINE, read_lines

STDIN = "-"

Files: TypeAlias = Sequence[str | Path]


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


def positions_in(files: Files, read: Reader) -> Positions:
    for file in [STDIN if str(file) == STDIN else file for file in files] or [STDIN]:
        item = None
        for item in read(lines_of(file)):
            yield located(item, file) if isinstance(item, InputError) else item
        if item is None:
            yield located(InputError("no position found in the input"), file)
